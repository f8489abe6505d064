import ms from "ms";
import { messageOf, Refusal } from "../../core/errors.ts";
import type { BackendName } from "../../core/vocabulary.ts";
import { codingAgents } from "../../core/vocabulary.ts";
import type { Scope } from "../../domain/kernel/context.ts";
import { inTeam } from "../../domain/kernel/context.ts";
import { recordStep } from "../../domain/turns/journal.ts";
import { endTurn, type Outcome } from "../../domain/turns/turn-end.ts";
import type { Opening } from "../../domain/turns/turn-start.ts";
import { beginTurn } from "../../domain/turns/turn-start.ts";
import { turnById } from "../../domain/turns/turns.ts";
import { backendFor } from "../backends/index.ts";
import { insist } from "../scheduling/commit-retry.ts";
import { observeTurn } from "../telemetry/turn-telemetry.ts";
import { EarlyEnd, failure } from "./early-end.ts";
import { openingPrompt } from "./prompts/member-prompts.ts";
import type { Backend } from "./turn.ts";
import { type Runtime, Turn } from "./turn.ts";
import { Attendance } from "./turn-permit.ts";

export interface Seat {
  teamId: string;
  member: string;
  backend: BackendName;
  abort: AbortController;
  /** Set once the turn has begun. */
  turnId?: string;
}

/** How a turn is begun, if it can be, and what it then does. */
interface Script {
  begin(scope: Scope): Promise<Opening | undefined>;
  perform: Backend;
}

export const memberTurn = (member: string): Script => ({
  async begin(scope) {
    const opening = await beginTurn(scope, member);
    // A peer is sent its mail in another form.
    if (opening && opening.member.backend !== "peer")
      await recordStep(scope, opening.turn, { kind: "prompt", text: openingPrompt(opening) });
    return opening;
  },
  perform: async (turn) => (await backendFor(turn.opening.member.backend))(turn),
});

const OVER = new EarlyEnd({ status: "cut-off", cause: "the turn has ended" });

async function outcomeOf(turn: Turn, perform: Backend): Promise<Outcome> {
  try {
    const text = await perform(turn);
    return { status: "completed", text, isCut: turn.isReplyCut };
  } catch (thrown) {
    const error = turn.signal.aborted ? turn.signal.reason : thrown;
    if (error instanceof EarlyEnd) return error.outcome;
    if (!(error instanceof Refusal)) turn.runtime.log.error({ err: error, member: turn.actor.name }, "a turn failed");
    return failure("transient", `Its turn failed: ${messageOf(error)}`).outcome;
  }
}

/** One turn from start to finish: wait for a slot, take the mail, run the backend, record the outcome. */
export async function runTurn(
  runtime: Runtime,
  seat: Seat,
  script: Script,
  stopping: AbortSignal,
): Promise<Outcome | undefined> {
  const { teamId, abort } = seat;
  const { clock, settings } = runtime;
  const overdue = () =>
    failure("deadline", `Its turn ran past ${ms(settings.turnTimeout, { long: true })} (TROUPE_TURN_TIMEOUT).`);
  const { turns, clis } = runtime.slots;
  const slots = codingAgents.some((name) => name === seat.backend) ? [clis, turns] : [turns];
  const attendance = new Attendance(slots, clock, settings.turnTimeout, abort.signal, () => abort.abort(overdue()));

  try {
    await attendance.arrive();
    const opening = await inTeam(runtime, teamId, async (scope) => {
      const begun = await script.begin(scope);
      seat.turnId = begun?.turn.id;
      return begun;
    }).catch(async (error) => {
      // The commit may have gone through though its answer was lost.
      const { turnId } = seat;
      const lost: Outcome = { status: "cut-off", cause: "the database failed" };
      if (turnId) await insist(runtime, teamId, stopping, (scope) => endTurn(scope, turnId, lost));
      throw error;
    });
    if (!opening) return undefined;

    const observed = observeTurn(runtime, opening);
    const turn = new Turn(runtime, opening, abort.signal, attendance, observed.span);
    const outcome = await outcomeOf(turn, script.perform);
    const { id } = opening.turn;
    const end = async (scope: Scope) => (await endTurn(scope, id, outcome)) ?? turnById(scope, id);
    observed.end(
      outcome,
      (outcome.status === "completed" && turn.ended) || (await insist(runtime, teamId, stopping, end)),
    );
    return outcome;
  } finally {
    abort.abort(OVER);
    attendance.leave();
  }
}
