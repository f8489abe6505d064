import { setTimeout as sleep } from "node:timers/promises";
import { dialects } from "../support/coding-agents.ts";
import { scriptedModel, use } from "../support/scripted-model.ts";

export const TALKERS = ["ann", "bob", "cyd"];
export const BUILDERS = ["dee", "eli"];
/** The members that are real coding CLIs, and the backend of each. */
export const CODERS = { cleo: "claude-code", cody: "codex" };

/** Every message that a client posts holds one of these, and nothing else does. */
export const tagsIn = (text) => text.match(/\bmail-\d+\b/g) ?? [];

/** The tags in a conversation, in order. A backlog that does not fit a prompt is shown as a list of ids, which stand for theirs. */
const mailIn = (text) =>
  (text.match(/\bmail-\d+\b|kind="mail-ids">[^<]*/g) ?? []).flatMap((it) => it.match(/msg_\w+/g) ?? it);

/** A scripted model that talks, asks, runs commands and builds, and now and then stalls, fails or cuts its stream. */
export async function moodyModel(random, marker, coders) {
  const model = await scriptedModel();
  const seen = new Map([...TALKERS, ...coders].map((name) => [name, new Set()]));
  const mishaps = { stalls: 0, failures: 0, cuts: 0 };
  const state = { isCalm: false, calls: 0 };
  const answered = new Set();
  const traps = new Map();

  function talk({ speaker, latest, tools }) {
    const isCoder = coders.includes(speaker);
    const call = isCoder ? dialects[CODERS[speaker]].team : use;
    // Claude Code asks again after an empty reply.
    const nothing = isCoder ? "[no reply]" : "";
    // Claude Code goes ahead without the team's tools if its host is too slow to list them, as a frozen one is.
    if (!tools.includes(call("answer_teammate").calls[0].tool)) return nothing;
    const questions = [
      ...latest.matchAll(/"id":"(msg_\w+)","from":"\w+","to":"\w+","kind":"question"|answered question (msg_\w+)/g),
    ];
    // Mail is offered again after a crash, and a question in it is answered again only on a reminder.
    const ids = questions.flatMap(([, id, reminded]) => reminded ?? (answered.has(id) ? [] : id));
    for (const id of ids) answered.add(id);
    if (ids.length > 0)
      return { calls: ids.flatMap((question_id) => call("answer_teammate", { question_id, text: "Yes." }).calls) };
    if (state.isCalm || tagsIn(latest).length === 0) return nothing;
    const to = random.pick((isCoder ? coders : TALKERS).filter((name) => name !== speaker));
    return random.pick([
      nothing,
      "Noted.",
      call("message_teammate", { to, text: "For your information." }),
      call("ask_teammate", { to, question: "Is that right?" }),
      random() < 0.3 ? call("run_command", { command: `sleep ${marker}` }) : nothing,
    ]);
  }

  function build({ history, latest }) {
    // A brief also names the tasks before it, so the file is taken from its check.
    const file = [...history.matchAll(/test -f (\w+\.txt)/g)].at(-1)?.[1];
    if (!file || !/is yours|is back with you|have not handed in|Created|Changed/.test(latest)) return "";
    if (/^(Created|Changed)/.test(latest)) return use("task_submit", { summary: "Done." });
    return use("write_file", { path: file, content: "done\n" });
  }

  const moody = (behave) => async (request) => {
    // The model's own list of requests would otherwise hold the whole campaign.
    model.requests.length = 0;
    state.calls++;
    for (const item of mailIn(request.history)) seen.get(request.speaker)?.add(item);
    const trap = traps.get(request.speaker);
    traps.delete(request.speaker);
    if (trap) return trap(request);
    const given = behave(request);
    const reply = typeof given === "string" ? { text: given } : given;
    const luck = state.isCalm ? 1 : random();
    const mishap = luck < 0.03 ? "failures" : luck < 0.06 ? "cuts" : luck < 0.12 ? "stalls" : undefined;
    if (mishap) mishaps[mishap]++;
    if (mishap === "stalls") await sleep(random.between(500, 3000));
    return { ...reply, status: mishap === "failures" && 500, cutAfter: mishap === "cuts" ? 1 : undefined };
  };

  for (const name of [...TALKERS, ...coders]) model.always(name, moody(talk));
  for (const name of BUILDERS) model.always(name, moody(build));
  model.always("summariser", "We talked.");
  /** Takes this step, once, for the member's next request. */
  const intercept = (name, step) => void traps.set(name, step);
  return Object.assign(state, { url: model.url, env: model.env, seen, mishaps, intercept });
}
