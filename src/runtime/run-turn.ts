import { setTimeout } from "node:timers/promises";
import ms from "ms";
import { messageOf, Refusal } from "../core/errors.ts";
import type { BackendName } from "../core/vocabulary.ts";
import { codingAgents } from "../core/vocabulary.ts";
import type { Scope } from "../domain/scope.ts";
import { inTeam } from "../domain/scope.ts";
import type { Opening } from "../domain/turns/beginning.ts";
import { beginTurn } from "../domain/turns/beginning.ts";
import { endTurn, type Outcome } from "../domain/turns/ending.ts";
import { Attendance } from "./attendance.ts";
import { backendFor } from "./backends/index.ts";
import { EarlyEnd, failure } from "./outcome.ts";
import type { Backend } from "./turn.ts";
import { type Runtime, Turn } from "./turn.ts";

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
  begin: (scope) => beginTurn(scope, member),
  perform: async (turn) => (await backendFor(turn.opening.member.backend))(turn),
});

const STORE_RETRY_MS = 1000;

/** One turn from start to finish: wait for a slot, take the mail, run the backend, record the outcome. */
export async function runTurn(
  runtime: Runtime,
  seat: Seat,
  script: Script,
  stopping: AbortSignal,
): Promise<Outcome | undefined> {
  const { teamId, member, abort } = seat;
  const { clock, settings, log } = runtime;
  const overdue = failure(
    "deadline",
    `Its turn ran past ${ms(settings.turnTimeout, { long: true })} (TROUPE_TURN_TIMEOUT).`,
  );
  const { turns, clis } = runtime.slots;
  const slots = codingAgents.some((name) => name === seat.backend) ? [clis, turns] : [turns];
  const attendance = new Attendance(slots, clock, settings.turnTimeout, abort.signal, () => abort.abort(overdue));

  try {
    await attendance.arrive();
    const opening = await inTeam(runtime, teamId, async (scope) => {
      const begun = await script.begin(scope);
      seat.turnId = begun?.turn.id;
      return begun;
    });
    if (!opening) return undefined;

    let outcome: Outcome;
    try {
      outcome = {
        status: "completed",
        text: await script.perform(new Turn(runtime, opening, abort.signal, attendance)),
      };
    } catch (thrown) {
      const error = abort.signal.aborted ? abort.signal.reason : thrown;
      if (!(error instanceof EarlyEnd || error instanceof Refusal)) log.error({ err: error, member }, "a turn failed");
      outcome = (error instanceof EarlyEnd ? error : failure("transient", `Its turn failed: ${messageOf(error)}`))
        .outcome;
    }

    // Until its outcome is stored the member can start no other turn, so a store that is down is waited for.
    while (true) {
      try {
        await inTeam(runtime, teamId, (scope) => endTurn(scope, opening.turn.id, outcome));
        return outcome;
      } catch (error) {
        log.error({ err: error, member }, "could not record the end of a turn");
        await setTimeout(STORE_RETRY_MS, undefined, { signal: stopping });
      }
    }
  } finally {
    abort.abort(new EarlyEnd({ status: "cut-off", cause: "the turn has ended" }));
    attendance.leave();
  }
}
