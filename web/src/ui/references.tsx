import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { findAndReplace } from "mdast-util-find-and-replace";
import { useContext } from "react";
import { call } from "../api/client.ts";
import { TeamContext, teamPath } from "../api/team.ts";

/** An id, with the version and the quoted title that the host's notices put after it. */
const MENTION = /\b((?:ct|task|dec)_[0-9a-v]{15})\b( version \d+)?(?:, "([^"\n]{1,200})",?)?/g;

/** A remark plugin. It makes each mention a link to `#ID`, which `Reference` then shows by name. */
export const references = () => (tree: Parameters<typeof findAndReplace>[0]) =>
  findAndReplace(
    tree,
    [MENTION, (value: string, id: string) => ({ type: "link", url: `#${id}`, children: [{ type: "text", value }] })],
    { ignore: "link" },
  );

async function lookUp(project_id: string, id: string): Promise<{ title: string; page: string; search: object }> {
  if (id.startsWith("dec_"))
    return {
      ...(await call("decision_get", { project_id, decision_id: id })),
      page: "/memories",
      search: { decision: id },
    };
  if (id.startsWith("ct_")) {
    const contract = await call("team_contracts", { project_id, contract_id: id });
    return { title: "title" in contract ? contract.title : id, page: "", search: { contract: id } };
  }
  const { subject, graphId } = await call("task_get", { project_id, task_id: id });
  return { title: subject, page: graphId ? `/graphs/${graphId}` : "/tasks", search: { task: id } };
}

export function Reference({ children: mention }: { children: string }) {
  const team = useContext(TeamContext);
  const [whole, id = "", version, quoted] = [...mention.matchAll(MENTION)][0] ?? [];
  const { data, error } = useQuery({
    queryKey: ["reference", { id }],
    queryFn: () => lookUp(team?.id ?? "", id),
    enabled: team !== undefined && whole === mention,
    staleTime: Infinity,
  });
  if (whole !== mention) return mention;
  if (!data || !team) return quoted ? `"${quoted}"${version ?? ""}` : error || !team ? mention : "…";
  const search = { ...data.search, version: version?.replace(/\D/g, "") };
  return (
    <>
      <Link to={teamPath(team.name, data.page)} search={search} className="link">
        {data.title}
      </Link>
      {version}
      {quoted && quoted !== data.title && `, "${quoted}"`}
    </>
  );
}
