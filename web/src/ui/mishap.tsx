import { CompassIcon } from "lucide-react";
import { buttonClass } from "./button.tsx";
import { Empty, Page } from "./page.tsx";

export const Mishap = ({ title, detail }: { title: string; detail?: string }) => (
  <Page title={title}>
    <Empty
      icon={CompassIcon}
      title={detail ?? "The link may be old."}
      action={
        <a href="/" className={buttonClass()}>
          Go to Teams
        </a>
      }
    />
  </Page>
);
