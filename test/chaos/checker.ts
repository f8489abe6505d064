// Compares what the clients and the model were told with what is stored. It reads the tables with plain SQL, the repository
// with git and the forge by its own API, and shares no code with Troupe.

import { execa } from "execa";
import { processesIn } from "../support/coding-agents.ts";
import { isRunning } from "../support/processes.ts";
import { tagsIn } from "./moody-model.ts";

const differ = (a, b) => a.length !== b.length || a.some((item, index) => item !== b[index]);

/** It must not block this process, which also carries the hosts' connections. A failure gives no output. */
const git = async (cwd, ...args) =>
  (await execa("git", args, { cwd, env: { PATH: process.env.PATH }, extendEnv: false, reject: false })).stdout;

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
  const posts = await select(`
    select m.name, p.id, p.text from messages p join members m on m.team_id = p.team_id
    where p.text like 'mail-%' and coalesce(p.recipient, m.name) = m.name order by p.seq`);
  const dueTo = (member) => posts.filter(({ name }) => name === member).map(({ text }) => text);
  if (differ(told.read, dueTo("rex"))) yield "rex did not read its mail once and in order";

  const tagOf = new Map(posts.map(({ id, text }) => [id, text]));
  for (const [name, items] of seen) {
    const shown = [...new Set([...items].flatMap((item) => tagsIn(tagOf.get(item) ?? item)))];
    const due = dueTo(name);
    const skipped = due.find((tag, index) => tag !== shown[index]);
    if (differ(shown, due)) yield `the model of ${name} was not shown its mail in order, from ${skipped}`;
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

  const graphs = await select("select id, name, status, branch, landed from graphs where status != 'draft'");
  for (const id of told.graphs) if (!graphs.some((graph) => graph.id === id)) yield `${id} never started`;
  // Closing a pull request cancels its graph, which was complete by then.
  for (const { id, name, branch, landed } of graphs.filter(({ status }) => /completed|cancelled/.test(status))) {
    const files = (await git(workspace, "ls-tree", "--name-only", landed ? "main" : branch)).split("\n");
    const own = files.filter((file) => file.startsWith(`${name}_`));
    if (differ(own, [`${name}_a.txt`, `${name}_b.txt`, `${name}_c.txt`])) yield `${id} is completed with [${own}]`;
  }
}

async function allPulls(forge, page = 1) {
  const some = await forge.call("GET", `/pulls?state=all&limit=50&page=${page}`);
  return some.length === 0 ? [] : [...some, ...(await allPulls(forge, page + 1))];
}

async function* pulls({ select, told, workspace, forge }) {
  if (!forge) return;
  const byBranch = grouped(await allPulls(forge), (pull) => pull.head.label);
  const graphs = await select("select id, status, branch, checked_commit from graphs where status != 'draft'");
  // The commit is the one that the graph's last merge made. Nobody else pushes, so nothing may have moved it since.
  for (const { id, status, branch, checked_commit: commit } of graphs) {
    const found = byBranch.get(branch) ?? [];
    byBranch.delete(branch);
    const answers = told.publishes.filter((publish) => publish.id === id);
    // The clients ask until they are answered, so no answer means that nobody asked.
    if (found.length !== Math.min(answers.length, 1)) yield `${id} has ${found.length} pull requests`;
    const [pull] = found;
    if (status === "cancelled" && pull?.state !== "closed") yield `${id} is cancelled, and nobody closed it`;
    if (!pull) continue;
    if ((await git(workspace, "rev-parse", `refs/heads/${branch}`)) !== commit) yield `${branch} has left ${commit}`;
    if (pull.head.sha !== commit) yield `#${pull.number} is at ${pull.head.sha}, and ${id} at ${commit}`;
    for (const { number, head } of answers)
      if (number !== pull.number || head !== commit) yield `${id} was said to be #${number} at ${head}`;
  }
  for (const branch of byBranch.keys()) yield `the pull request from ${branch} is no graph's`;
}

/** Each of these CLIs was waiting for a reply that never comes when its host was killed. */
async function* clis({ select, struck }) {
  for (const { member, turnId, hasHungUp } of struck.clis) {
    if (!hasHungUp) yield `${member}'s CLI outlived its host`;
    const [{ status }] = await select(`select status from turns where id = '${turnId}'`);
    if (status !== "cut-off") yield `${turnId} died with its host, and is ${status}`;
  }
}

async function* recovery({ select, struck, isPostgres }) {
  for (const { fault, tookWrites } of struck.recoveries)
    if (!tookWrites) yield `a host took no more writes after ${fault}`;
  if (isPostgres) return;
  for (const { integrity_check: verdict } of await select("pragma integrity_check"))
    if (verdict !== "ok") yield `SQLite says: ${verdict}`;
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

async function* loose({ select, marker, codersWorkspace, hosts, isPostgres }) {
  if (hosts.some(({ relay }) => relay?.silentInUse())) yield "a host still holds a silent connection";
  const open = {
    ask: "select id from asks where status in ('open', 'held') or waiting = 1",
    approval: "select id from approvals where status = 'pending'",
    turn: "select id from turns where ended_at is null",
    step: "select id from steps where status = 'started'",
    attempt: "select id from attempts where ended_at is null",
    graph: "select id from graphs where status not in ('draft', 'completed', 'cancelled')",
    publish: "select id from forge_jobs where is_requested = 1 or problem is not null",
    lease: "select name as id from leases",
    stop: "select id from stops",
    ...(isPostgres && { job: "select id from graphile_worker.jobs where locked_at < now() - interval '2 seconds'" }),
  };
  for (const [kind, statement] of Object.entries(open))
    for (const { id } of await select(statement)) yield `${kind} ${id} is left`;
  if (isPostgres && (await select("select id from hosts")).length !== hosts.length)
    yield "a host that is gone is still listed";
  if (await isRunning(`sleep ${marker}`)) yield "a child process is left";
  if (await processesIn(codersWorkspace)) yield "a coding CLI is left";
}

/** Each promise that was broken, with a few examples. Empty if all were kept. */
export async function check(evidence) {
  const findings = {};
  for (const rule of [writes, mail, turns, owners, contracts, pulls, clis, recovery, loose]) {
    const found = [];
    for await (const finding of rule(evidence)) found.push(finding);
    if (found.length > 0) findings[rule.name] = found.slice(0, 5);
  }
  return findings;
}
