import ms from "ms";
import { asRefusal, messageOf, Refusal } from "../../core/errors.ts";
import type { Semaphore } from "../../core/semaphore.ts";
import type { BackendName } from "../../core/vocabulary.ts";
import { codingAgents } from "../../core/vocabulary.ts";
import type { TeamContext } from "../../domain/kernel/context.ts";
import { teamTransaction } from "../../domain/kernel/context.ts";
import { recordStep } from "../../domain/turns/journal.ts";
import { endTurn, type Outcome } from "../../domain/turns/turn-end.ts";
import { beginTurn } from "../../domain/turns/turn-start.ts";
import { turnById } from "../../domain/turns/turns.ts";
import { backendFor } from "../backends/index.ts";
import { retryUntilCommitted } from "../scheduling/commit-retry.ts";
import { observeTurn } from "../telemetry/turn-telemetry.ts";
import { EarlyEnd, failure } from "./early-end.ts";
import { openingPrompt } from "./prompts/member-prompts.ts";
import type { Backend } from "./turn.ts";
import { type Runtime, Turn } from "./turn.ts";
import { TurnPermit } from "./turn-permit.ts";

export interface ActiveTurn {
  teamId: string;
  member: string;
  backend: BackendName;
  abort: AbortController;
  /** Set once the turn has begun. */
  turnId?: string;
  permit?: TurnPermit;
}

/** How a turn is begun, if it can be, and what it then does. */
interface TurnPlan {
  /** For a turn that was begun in the change that called for it. It resolves once that is committed. */
  begun?: Promise<Turn["input"]>;
  begin(context: TeamContext): Promise<Turn["input"] | undefined>;
  perform: Backend;
}

export const memberTurn = (member: string): TurnPlan => ({
  async begin(context) {
    const turnInput = await beginTurn(context, member);
    // A peer is sent its mail in another form.
    if (!turnInput || turnInput.member.backend === "peer") return turnInput;
    const firstPrompt = openingPrompt(turnInput, context.settings);
    await recordStep(context, turnInput.turn, { kind: "prompt", text: firstPrompt });
    return { ...turnInput, firstPrompt };
  },
  perform: async (turn) => (await backendFor(turn.input.member.backend))(turn),
});

const OVER = new EarlyEnd({ status: "cut-off", cause: "the turn has ended" });

async function outcomeOf(turn: Turn, perform: Backend): Promise<Outcome> {
  try {
    // Its processes go first, so that none is still writing when the turn's work is committed.
    const text = await perform(turn).finally(() => turn.processes.stopAll());
    return { status: "completed", text, isCut: turn.isReplyCut };
  } catch (thrown) {
    const error = turn.signal.aborted ? turn.signal.reason : thrown;
    if (error instanceof EarlyEnd) return error.outcome;
    if (!(error instanceof Refusal)) turn.runtime.log.error({ err: error, member: turn.actor.name }, "a turn failed");
    return failure("transient", `Its turn failed: ${messageOf(error)}`).outcome;
  }
}

/** If the outcome itself cannot be recorded, the turn is ended as failed, so that its member is not left working for ever. */
function recordEnd({ runtime, actor, input }: Turn, outcome: Outcome, stopping: AbortSignal) {
  const { id } = input.turn;
  const endAs = (it: Outcome) =>
    retryUntilCommitted(
      runtime,
      actor.teamId,
      stopping,
      async (context) => (await endTurn(context, id, it)) ?? turnById(context, id),
    );
  return endAs(outcome).catch((error) => {
    stopping.throwIfAborted();
    return endAs(failure("transient", `Its turn could not be ended: ${asRefusal(error, runtime.log).message}`).outcome);
  });
}

/** What a turn must hold in order to run, the scarcest first. */
export function slotsFor({ slots: { turns, clis } }: Runtime, backend: BackendName): Semaphore[] {
  return codingAgents.some((name) => name === backend) ? [clis, turns] : [turns];
}

/** One turn from start to finish: wait for a slot, take the mail, run the backend, record the outcome. */
export async function runTurn(
  runtime: Runtime,
  activeTurn: ActiveTurn,
  plan: TurnPlan,
  stopping: AbortSignal,
): Promise<Outcome | undefined> {
  const { teamId, abort } = activeTurn;
  const { clock, settings } = runtime;
  const overdue = () =>
    failure("deadline", `Its turn ran past ${ms(settings.turnTimeout, { long: true })} (TROUPE_TURN_TIMEOUT).`);
  const slots = slotsFor(runtime, activeTurn.backend);
  const permit = new TurnPermit(slots, clock, settings.turnTimeout, abort.signal, () => abort.abort(overdue()));

  activeTurn.permit = permit;
  const begin = () =>
    teamTransaction(runtime, teamId, async (context) => {
      const begun = await plan.begin(context);
      activeTurn.turnId = begun?.turn.id;
      return begun;
    });
  try {
    const turnInput = await permit
      .acquire()
      .then(() => plan.begun ?? begin())
      .catch(async (error) => {
        // The commit may have gone through though its answer was lost.
        const { turnId } = activeTurn;
        const lost: Outcome = { status: "cut-off", cause: "the database failed" };
        if (turnId) await retryUntilCommitted(runtime, teamId, stopping, (context) => endTurn(context, turnId, lost));
        throw error;
      });
    if (!turnInput) return undefined;

    const observed = observeTurn(runtime, turnInput);
    const turn = new Turn(runtime, turnInput, abort.signal, permit, observed.span);
    const outcome = await outcomeOf(turn, plan.perform);
    observed.end(outcome, (outcome.status === "completed" && turn.ended) || (await recordEnd(turn, outcome, stopping)));
    return outcome;
  } finally {
    abort.abort(OVER);
    permit.release();
  }
}
