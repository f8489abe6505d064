// Compares what the clients and the model were told with what is stored. It reads the tables with plain SQL, and shares no
// code with Troupe.

import { isRunning } from "../support/built.ts";
import { git } from "../support/places.ts";
import { tagsIn } from "./moody-model.ts";

const differ = (a, b) => a.length !== b.length || a.some((item, index) => item !== b[index]);

function grouped(rows, keyOf) {
  const groups = new Map(rows.map((row) => [keyOf(row), []]));
  for (const row of rows) groups.get(keyOf(row)).push(row);
  return groups;
}

async function* writes({ select, told }) {
  const messages = await select("select id, team_id, seq, text, reply_to from messages order by team_id, seq");
  const byText = grouped(messages, ({ text }) => text);
  for (const { text, id } of told.posts)
    if (differ(byText.get(text)?.map((row) => row.id) ?? [], [id])) yield `${text} is not stored once as ${id}`;
  for (const [team, log] of grouped(messages, (row) => row.team_id))
    if (log.some(({ seq }, index) => Number(seq) !== index + 1)) yield `the log of ${team} has a gap`;

  const replies = grouped(messages, (row) => row.reply_to);
  for (const { questionId, text } of told.answers)
    if (!replies.get(questionId)?.some((row) => row.text === text)) yield `the answer to ${questionId} is missing`;

  const versions = grouped(
    await select("select contract_id, version from contract_versions"),
    (row) => `${row.contract_id} ${row.version}`,
  );
  for (const { id, version } of told.proposals)
    if (!versions.has(`${id} ${version}`)) yield `${id} lacks version ${version}`;

  const decisions = grouped(
    await select("select id, entry_id from decisions where entry_id is not null"),
    (row) => row.entry_id,
  );
  for (const [entry, made] of decisions) if (made.length > 1) yield `${entry} was merged twice`;
  for (const { id, decisionId } of told.merges)
    if (decisions.get(id)?.[0].id !== decisionId) yield `the merge of ${id} is missing`;

  const tasks = new Set((await select("select id from tasks")).map((row) => row.id));
  for (const id of told.tasks) if (!tasks.has(id)) yield `${id} is missing`;
}

async function* mail({ select, told, seen }) {
  const posts = await select("select recipient, text from messages where text like 'mail-%' order by seq");
  const dueTo = (name) => posts.filter(({ recipient }) => (recipient ?? name) === name).map(({ text }) => text);
  if (differ(told.read, dueTo("rex"))) yield "rex did not read its mail once and in order";

  for (const [name, tags] of seen) {
    if (differ([...tags], dueTo(name))) yield `the model of ${name} was not shown its mail in order`;
    const prompts = await select(`
      select s.text from turns t join steps s on s.turn_id = t.id
      where t.member = '${name}' and t.status = 'completed' and s.kind = 'prompt' order by t.id, s.id`);
    if (
      differ(
        prompts.flatMap(({ text }) => tagsIn(text)),
        dueTo(name),
      )
    )
      yield `the completed turns of ${name} did not handle its mail once and in order`;
  }
}

/** The event log is in commit order, so it shows what was true at each moment. */
async function* turns({ select }) {
  const current = new Map();
  for (const { type, data } of await select("select type, data from events where type like 'turn.%' order by id")) {
    const { member, turnId } = JSON.parse(data);
    if (type === "turn.started" && current.has(member)) yield `${turnId} began during ${current.get(member)}`;
    if (type === "turn.started") current.set(member, turnId);
    else if (current.get(member) !== turnId) yield `${turnId} wrote when it was not its member's turn`;
    else if (type === "turn.ended") current.delete(member);
  }
}

async function* owners({ select, told, workspace }) {
  const ownerOf = new Map((await select("select id, owner from tasks")).map(({ id, owner }) => [id, owner]));
  for (const { id, member } of told.claims)
    if (ownerOf.get(id) !== member) yield `${member} was given ${id}, which is ${ownerOf.get(id)}'s`;

  const twice = await select(`
    select a.task_id from attempts a join attempts b on b.task_id = a.task_id and b.number > a.number
    where a.ended_at is null or a.ended_at > b.started_at`);
  for (const { task_id } of twice) yield `${task_id} had two attempts at once`;

  const graphs = await select("select id, status, branch from graphs where status != 'draft'");
  for (const id of told.graphs) if (!graphs.some((graph) => graph.id === id)) yield `${id} never started`;
  for (const { id, branch } of graphs.filter(({ status }) => status === "completed")) {
    const files = git(workspace, "ls-tree", "--name-only", branch).split("\n");
    if (differ(files, ["a.txt", "b.txt", "c.txt"])) yield `${id} is completed with ${files}`;
  }
}

async function* contracts({ select, told }) {
  const key = ({ id, version, member }) => `${member} on ${id} version ${version}`;
  const parties = await select(`
    select c.id, c.status, c.version as latest, p.version, p.member, p.verdict
    from contracts c join contract_parties p on p.contract_id = c.id`);
  const sent = new Set(told.verdicts.map(key));
  const approved = new Set(parties.filter(({ verdict }) => verdict === "approve").map(key));

  for (const party of parties) {
    if (party.verdict && !sent.has(key(party))) yield `the verdict of ${key(party)} was given for another version`;
    if (party.status === "agreed" && party.version === party.latest && party.verdict !== "approve")
      yield `agreed without ${key(party)}`;
  }
  const rejected = new Set(parties.filter(({ verdict }) => verdict === "reject").map(key));
  for (const verdict of told.verdicts)
    if (verdict.isAcknowledged && !approved.has(key(verdict)) && !rejected.has(key(verdict)))
      yield `the verdict of ${key(verdict)} is missing`;
}

async function* loose({ select, marker, hosts, isPostgres }) {
  const open = {
    ask: "select id from asks where status in ('open', 'held') or waiting = 1",
    approval: "select id from approvals where status = 'pending'",
    turn: "select id from turns where ended_at is null",
    step: "select id from steps where status = 'started'",
    attempt: "select id from attempts where ended_at is null",
    graph: "select id from graphs where status not in ('draft', 'completed')",
    lease: "select name as id from leases",
    stop: "select id from stops",
    ...(isPostgres && { job: "select id from graphile_worker.jobs where locked_at < now() - interval '2 seconds'" }),
  };
  for (const [kind, statement] of Object.entries(open))
    for (const { id } of await select(statement)) yield `${kind} ${id} is left`;
  if (isPostgres && (await select("select id from hosts")).length !== hosts)
    yield "a host that is gone is still listed";
  if (await isRunning(`sleep ${marker}`)) yield "a child process is left";
}

/** Each promise that was broken, with a few examples. Empty if all were kept. */
export async function check(evidence) {
  const findings = {};
  for (const rule of [writes, mail, turns, owners, contracts, loose]) {
    const found = [];
    for await (const finding of rule(evidence)) found.push(finding);
    if (found.length > 0) findings[rule.name] = found.slice(0, 5);
  }
  return findings;
}
