import { setTimeout as sleep } from "node:timers/promises";
import { OWNER_TOKEN } from "../support/api.ts";
import { graphWork } from "./graph-work.ts";
import { BUILDERS, CODERS, TALKERS, tagsIn } from "./moody-model.ts";

/** External members. The first writes and the last reads. */
const CLIENTS = ["pat", "quin", "rex"];

/** Makes three teams, and returns the jobs that keep them busy. Each job writes down what it asked for and was told. */
export async function prepareWorkload(fleet, { workspace, codersWorkspace, marker, coders, forge }) {
  const host = fleet.client();
  const owner = fleet.client(OWNER_TOKEN, { project_id: "talk" });
  const foreman = fleet.client(OWNER_TOKEN, { project_id: "build" });
  const lead = fleet.client(OWNER_TOKEN, { project_id: "code" });
  const guards = {
    workspace,
    topic_budget: 1e6,
    breaker: 1e6,
    ask_timeout: "10s",
    auto_review: false,
    permission: "edits",
  };
  await host.surely("team_create", { name: "talk", ...guards });
  await host.surely("team_create", { name: "build", ...guards });
  // A CLI's turn costs seconds of a core, so these have a team of their own, with less mail.
  await host.surely("team_create", { name: "code", ...guards, workspace: codersWorkspace });
  await host.surely("profile_create", { name: "Sleeper", allowed_commands: [`sleep ${marker}`] });
  for (const name of TALKERS) await owner.surely("team_member_add", { name, profile: "Sleeper" });
  for (const name of BUILDERS) await foreman.surely("team_member_add", { name });
  for (const name of coders) await lead.surely("team_member_add", { name, backend: CODERS[name], profile: "Sleeper" });
  if (forge) await foreman.surely("forge_connect", { token_env: "FORGE_TOKEN", poll: "2s" });
  const as = {};
  for (const name of CLIENTS) {
    await owner.surely("team_member_add", { name, backend: "external" });
    as[name] = fleet.client((await owner.surely("token_create", { role: "member", member_name: name })).token);
  }

  const told = {
    posts: [],
    read: [],
    answers: [],
    proposals: [],
    verdicts: [],
    merges: [],
    tasks: [],
    claims: [],
    graphs: [],
    publishes: [],
  };
  let serial = 0;

  const graphs = graphWork(foreman, forge, told);

  const post =
    (client, operation, recipients = [...TALKERS, "rex", undefined]) =>
    async (random) => {
      const text = `mail-${++serial}`;
      const to = random.pick(recipients);
      const send = () => client.surely(operation, { text, to, idempotency_key: text });
      told.posts.push({ text, id: (await send()).id });
      if (random() < 0.1) told.posts.push({ text, id: (await send()).id });
    };

  /** Whether this very host acknowledges a post before the time is up. */
  async function takesWrites(one, patience) {
    const client = fleet.client(OWNER_TOKEN, { project_id: "talk" }, [one]);
    const text = `mail-${++serial}`;
    for (const deadline = Date.now() + patience; Date.now() < deadline; ) {
      const { value } = await client.once("team_post", { text, to: "rex", idempotency_key: text });
      if (value) told.posts.push({ text, id: value.id });
      if (value) return true;
    }
    return false;
  }

  async function ask(random) {
    const { value } = await as.quin.once("ask_teammate", { to: random.pick(TALKERS), question: "Shall we?" });
    if (value?.outcome === "answered") told.answers.push(value);
  }

  /** A verdict races a revision, so some are on a version that has just gone. */
  async function contract() {
    const terms = { title: `Contract ${++serial}`, parties: ["quin", "rex"] };
    async function propose(more) {
      const { value } = await as.pat.once("propose_contract", { ...terms, body: { serial: ++serial }, ...more });
      if (value) told.proposals.push({ id: value.id, version: value.version });
      return value;
    }
    async function approve(member, { id, version }) {
      const verdict = { id, version, member, isAcknowledged: false };
      told.verdicts.push(verdict);
      verdict.isAcknowledged = Boolean(
        (await as[member].once("decide_contract", { contract_id: id, version, verdict: "approve" })).value,
      );
    }
    const first = await propose();
    if (!first) return;
    await approve("quin", first);
    const [second] = await Promise.all([propose({ contract_id: first.id }), approve("rex", first)]);
    if (second) await Promise.all([approve("quin", second), approve("rex", serial % 2 ? second : first)]);
  }

  async function merge() {
    const entry = await as.pat.surely("decision_inbox_submit", {
      agent_name: "pat",
      slug: `idea-${++serial}`,
      type: "process",
      content: `Idea ${serial}.`,
    });
    for (const { value } of await Promise.all(
      [1, 2].map(() => owner.once("decision_inbox_merge", { entry_id: entry.id })),
    ))
      if (value) told.merges.push({ id: entry.id, decisionId: value.decisionId });
  }

  async function claim() {
    const { value: task } = await owner.once("task_create", { subject: `Task ${++serial}` });
    if (!task) return;
    told.tasks.push(task.id);
    const claims = CLIENTS.map(async (member) => {
      const { value } = await as[member].once("task_update", {
        task_id: task.id,
        expected_revision: 1,
        action: "claim",
      });
      if (value) told.claims.push({ id: task.id, member });
    });
    await Promise.all(claims);
  }

  let lastRead;
  async function read() {
    const { items } = await as.rex.surely("mail_read", { ack: lastRead, limit: 100 });
    told.read.push(...items.flatMap(({ text }) => tagsIn(text)));
    lastRead = items.at(-1)?.id ?? lastRead;
    return items.length;
  }

  /**
   * The operator says yes, which retries an uncertain attempt and lands a graph that is not for the forge. The clients never
   * heed a reminder, so an item about one of them is dismissed.
   */
  async function attend() {
    const { items } = await host.surely("approval_list", { limit: 500 });
    for (const { id, kind, member } of items.filter((item) => !graphs.awaitsPublishing(item))) {
      const verdict = kind === "stalled" && CLIENTS.includes(member) ? "reject" : "approve";
      await host.once("approval_decide", { id, verdict });
    }
    return items.length;
  }

  /** Once the faults have stopped: closes what the clients left open, so that anything still open is the host's doing. */
  async function tidyUp() {
    const tasks = await everything("task_list", { status: "in_progress" });
    const contracts = (await everything("team_contracts")).filter(({ status }) => status === "proposed");
    const changes = [
      ...tasks.map(({ id, revision }) => [
        owner,
        "task_update",
        { task_id: id, expected_revision: revision, action: "complete" },
      ]),
      ...contracts.map(({ id, version }) => [
        as.rex,
        "decide_contract",
        { contract_id: id, version, verdict: "reject" },
      ]),
    ];
    for (const { id, version } of contracts) told.verdicts.push({ id, version, member: "rex", isAcknowledged: false });
    for (const [client, name, input] of changes) {
      const { error } = await client.once(name, input);
      if (error && error.code !== "team-task-conflict") throw new Error(`${name}: ${error.message}`);
    }
    // A change that got no answer cannot simply be repeated, since it may have been made.
    if (changes.length > 0) await tidyUp();
  }

  async function everything(name, filter, cursor) {
    const { items, nextCursor } = await owner.surely(name, { ...filter, cursor, limit: 500 });
    return nextCursor ? [...items, ...(await everything(name, filter, nextCursor))] : items;
  }

  async function isAtRest() {
    const open = (await attend()) + (await read()) + (await graphs.running()).length + (await graphs.publish());
    const statuses = await Promise.all([owner, foreman, lead].map((client) => client.surely("team_status")));
    const members = statuses.flatMap((status) => status.members).filter(({ backend }) => backend !== "external");
    return open === 0 && members.every(({ state, hasMail }) => state === "idle" && !hasMail);
  }

  const jobs = [
    [post(owner, "team_post"), 400],
    [post(as.pat, "message_teammate"), 400],
    [ask, 2000],
    [contract, 1500],
    [merge, 1000],
    [claim, 1000],
    [graphs.start, 1000],
    [graphs.publish, 500],
    [graphs.closeOldPulls, 2000],
    ...(coders.length > 0 ? [[post(lead, "team_post", coders), 3000]] : []),
    [read, 300],
    [attend, 500],
  ];
  const run = (random, isOver) =>
    Promise.all(
      jobs.map(async ([job, pause]) => {
        const own = random.fork();
        while (!isOver()) {
          await job(own);
          await sleep(own.between(0, 2 * pause));
        }
      }),
    );

  return { told, run, tidyUp, isAtRest, takesWrites, graphs };
}
