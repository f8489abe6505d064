import type { Span } from "@opentelemetry/api";
import { SECOND } from "../../core/clock.ts";
import { splitModel } from "../../core/models/endpoints.ts";
import type { Outcome } from "../../domain/turns/turn-end.ts";
import type { TurnInput } from "../../domain/turns/turn-start.ts";
import type { TurnRow } from "../../store/tables.ts";
import type { Runtime } from "../turns/turn.ts";
import { endSpan, providerName, startSpan } from "./traces.ts";

/** What the log, the metrics and a trace get to know of a turn. */
export function observeTurn({ tracer, metrics, log, clock }: Runtime, { team, member, turn }: TurnInput) {
  const { backend, model, name } = member;
  const span: Span | undefined = startSpan(tracer, {
    operation: "invoke_agent",
    of: name,
    attributes: {
      "gen_ai.provider.name": providerName(backend === "native" ? splitModel(model ?? "")[0] : backend),
      "gen_ai.agent.name": name,
      "gen_ai.agent.id": `${team.id}/${name}`,
      "gen_ai.conversation.id": `${team.id}/${turn.conversation}`,
      "gen_ai.request.model": model ?? undefined,
      "troupe.turn.id": turn.id,
    },
  });

  function end(outcome: Outcome, { input_tokens: input, output_tokens: output, status }: TurnRow): void {
    const seconds = (clock.now() - turn.started_at) / SECOND;
    const error = outcome.status === "failed" ? outcome.kind : undefined;
    metrics.turnSeconds.observe({ backend, status }, seconds);
    metrics.tokens.inc({ backend, type: "input" }, input);
    metrics.tokens.inc({ backend, type: "output" }, output);
    if (error) metrics.errors.inc({ source: "turn", code: error });
    endSpan(span, { error, tokens: { input, output } });
    log.info({ team: team.name, member: name, turnId: turn.id, status, error, seconds, input, output }, "a turn ended");
  }

  return { span, end };
}
