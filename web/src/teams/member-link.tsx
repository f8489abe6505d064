import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { conversationPath, useTeam } from "../api/team.ts";

/** Leads to the member's conversation. */
export const MemberLink = ({
  name,
  className,
  children = name,
}: {
  name: string;
  className: string;
  children?: ReactNode;
}) => (
  <Link to={conversationPath(useTeam().team.name, name)} className={className}>
    {children}
  </Link>
);
