import { CheckCheckIcon } from "lucide-react";
import { usePages } from "../api/queries.ts";
import { Paged } from "../ui/loaded.tsx";
import { Empty, Page } from "../ui/page.tsx";
import { UrlTabs } from "../ui/tabs.tsx";
import { ApprovalItem } from "./approval-item.tsx";

function ApprovalList({ status }: { status: "pending" | "all" }) {
  const list = usePages("approval_list", { status, latest: status === "all" });
  const empty = (
    <Empty icon={CheckCheckIcon} title="Nothing is waiting for you">
      Commands to approve, questions, held messages and spent budgets from every team come here.
    </Empty>
  );
  return (
    <Paged list={list} empty={empty} className="grid grid-cols-1 gap-3">
      {(approval) => (
        <li key={approval.id} className="card p-4">
          <ApprovalItem approval={approval} />
        </li>
      )}
    </Paged>
  );
}

export const ApprovalsPage = () => (
  <Page title="Approvals">
    <UrlTabs
      label="Approvals"
      tabs={{
        pending: ["Waiting", <ApprovalList key="pending" status="pending" />],
        all: ["History", <ApprovalList key="all" status="all" />],
      }}
    />
  </Page>
);
