import { HOST } from "../../core/actor.ts";
import { MINUTE } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { codingAgents } from "../../core/vocabulary.ts";
import type { HostModelCall, TeamContext } from "../../domain/kernel/context.ts";
import { beginHostTurn } from "../../domain/turns/host-turns.ts";
import { recordStep } from "../../domain/turns/journal.ts";
import { userMessage } from "../backends/native/conversation.ts";
import { EarlyEnd } from "./early-end.ts";
import type { Runtime, Turn } from "./turn.ts";
import { runTurn } from "./turn-runner.ts";

/** Somebody is waiting for the answer. */
const PATIENCE = 2 * MINUTE;

async function perform(turn: Turn, { backend, model, instructions, prompt }: HostModelCall): Promise<string> {
  await turn.record({ kind: "prompt", text: prompt });
  const agent = codingAgents.find((name) => name === backend);
  if (agent) {
    const { runCli } = await import("../backends/coding/cli-run.ts");
    return runCli(agent, {
      turn,
      instructions,
      prompt,
      model,
      tools: [],
      session: undefined,
      keepConversation: async () => {},
    });
  }
  const { callModel } = await import("../backends/native/request.ts");
  const { connectModel } = await import("../models/providers.ts");
  const request = { system: instructions, messages: [userMessage(prompt)], tools: [] };
  const reply = await callModel(
    turn,
    await connectModel(model ?? "", turn.runtime.settings),
    request,
    async (context, { text }) => {
      await recordStep(context, turn.input.turn, { kind: "reply", text });
    },
  );
  return reply.text;
}

export async function runHostModelCall(
  runtime: Runtime,
  modelCall: HostModelCall,
  signal = new AbortController().signal,
): Promise<string> {
  const { teamId, backend, model } = modelCall;
  if (backend === "external" || backend === "peer" || (backend === "native" && !model))
    throw new Refusal("conflict", "No model is set.");
  const abort = new AbortController();
  const giveUp = (cause: string) => () => abort.abort(new EarlyEnd({ status: "cut-off", cause }));
  const cancel = runtime.clock.at(runtime.clock.now() + PATIENCE, giveUp("The model did not answer in time."));
  signal.addEventListener("abort", giveUp("The caller left."), { signal: abort.signal });
  const plan = {
    begin: (context: TeamContext) => beginHostTurn(context, modelCall),
    perform: (turn: Turn) => perform(turn, modelCall),
  };
  const outcome = await runTurn(runtime, { teamId, member: HOST, backend, abort }, plan, signal)
    .catch((error) => (error instanceof EarlyEnd ? error.outcome : Promise.reject(error)))
    .finally(cancel);
  if (outcome?.status === "completed") return outcome.text;
  throw new Refusal("conflict", outcome?.cause ?? "The team's budget is spent.");
}
