import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { createRoot } from "react-dom/client";
import { queries } from "./api/queries.ts";
import { router } from "./routes.tsx";
import { guardClicks } from "./shell/click-guard.ts";
import { guardDrafts } from "./shell/draft-guard.ts";
import { applyTheme } from "./shell/theme.ts";
import "./styles.css";

applyTheme();
guardClicks();
guardDrafts();
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <RouterProvider router={router} />
  </QueryClientProvider>,
);
