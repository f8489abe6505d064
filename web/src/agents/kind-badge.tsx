import type { Member } from "../api/types.ts";
import { Badge } from "../ui/badge.tsx";

export const KindBadge = ({ isSystem }: Pick<Member, "isSystem">) => (
  <Badge>{isSystem ? "System agent" : "Project agent"}</Badge>
);
