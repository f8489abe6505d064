import { EventEmitter, once } from "node:events";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { operations } from "../../src/domain/all-operations.ts";

export const OWNER_TOKEN = "dummy-owner-token";
export const TEAM = "web-app";

const byName = new Map(operations.map((operation) => [operation.name, operation]));

export async function* eventsFrom(url, { token = OWNER_TOKEN, signal, headers, query = "" } = {}) {
  const response = await fetch(`${url}/api/events${query}`, {
    signal,
    headers: { authorization: `Bearer ${token}`, ...headers },
  });
  yield { type: "connected" };
  for await (const { data } of response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())) {
    yield JSON.parse(data);
  }
}

/** A client of whichever host `attach` was last given. Operations on a team default to the test's team. */
export function apiClient() {
  const happened = new EventEmitter().setMaxListeners(0);
  const events = [];
  let url;

  const caller =
    (token) =>
    async (name, input = {}, signal = undefined) => {
      const operation = byName.get(name);
      const team = operation?.input.shape.project_id && token === OWNER_TOKEN ? { project_id: TEAM } : {};
      const response = await fetch(`${url}/api/ops/${name}`, {
        method: "POST",
        headers: { authorization: `Bearer ${token}` },
        body: JSON.stringify({ ...team, ...input }),
        signal,
      });
      const answer = await response.json();
      if (!answer.ok) throw Object.assign(new Error(answer.error.message), answer.error, { status: response.status });
      operation.output.parse(answer.value);
      return answer.value;
    };
  const call = caller(OWNER_TOKEN);

  /** Looks again after every event, until `look` gives something. */
  async function until(look) {
    const signal = AbortSignal.timeout(45_000);
    while (true) {
      const seen = events.length;
      const found = await look();
      if (found) return found;
      if (events.length > seen) continue;
      await once(happened, "event", { signal }).catch(async () => {
        throw new Error(`Never came true: ${look}\n${JSON.stringify(await call("team_status"), null, 1)}`);
      });
    }
  }

  const feed = async (filter) => (await call("team_feed", { limit: 500, ...filter })).items;
  const approvals = async (status) => (await call("approval_list", { status })).items;
  const member = async (name) => (await call("team_status")).members.find((candidate) => candidate.name === name);
  const turns = async (member_name) => (await call("turn_list", { member_name, limit: 500 })).items.reverse();

  return {
    events,
    caller,
    call,
    until,
    feed,
    approvals,
    member,
    turns,
    get url() {
      return url;
    },
    async attach(hostUrl) {
      url = hostUrl;
      const stream = eventsFrom(url);
      await stream.next();
      const follow = async () => {
        for await (const event of stream) happened.emit("event", events.push(event));
      };
      follow().catch(() => {});
    },
    post: (text, more) => call("team_post", { text, ...more }),
    topic: async (name) => (await call("team_status")).topics.find((topic) => topic.name === name),
    message: (text) => until(async () => (await feed()).find((message) => message.text.includes(text))),
    approval: (kind) => until(async () => (await approvals()).find((approval) => approval.kind === kind)),
    state: (name, state) => until(async () => [await member(name)].find((found) => found.state === state)),
    /** The member's nth turn, counting from 1, once it has ended, with its journal. */
    async turn(name, nth = 1) {
      const { id } = await until(async () => (await turns(name)).slice(nth - 1, nth).find((turn) => turn.endedAt));
      return call("turn_get", { turn_id: id });
    },
    /** Until every member that the host runs is asleep with no mail to wake it. */
    quiet: () =>
      until(async () => {
        const before = events.length;
        const { members } = await call("team_status");
        return (
          members.every((it) => it.backend === "external" || (it.state === "idle" && !it.hasMail)) &&
          events.length === before
        );
      }),
    /** Adds an external member, and returns the function that calls operations as it. */
    async seat(name, more) {
      await call("team_member_add", { name, backend: "external", ...more });
      const { token } = await call("token_create", {
        role: "member",
        member_name: name,
        project_id: more?.project_id ?? TEAM,
      });
      return Object.assign(caller(token), { token });
    },
  };
}

/** The error of a call that must be refused. */
export const refusal = (call) =>
  call.then(
    (value) => {
      throw new Error(`Not refused: ${JSON.stringify(value)}`);
    },
    ({ code, status, message, reason, current }) => ({ code, status, message, reason, current }),
  );
