import {
  type Attributes,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import type { Environment } from "../../core/home.ts";
import { proxyFor } from "../../core/outbound.ts";
import { version } from "../../core/package.ts";

/** Sends spans to an OTLP collector. Without one, nothing of this is loaded and no span is made. */
export async function startTracing(url: string, env: Environment): Promise<{ tracer: Tracer; stop(): Promise<void> }> {
  const { BasicTracerProvider, BatchSpanProcessor } = await import("@opentelemetry/sdk-trace-base");
  const { OTLPTraceExporter } = await import("@opentelemetry/exporter-trace-otlp-http");
  const { resourceFromAttributes } = await import("@opentelemetry/resources");
  const { HttpsProxyAgent } = await import("https-proxy-agent");
  const proxy = proxyFor(new URL(url), env);
  const httpAgentOptions = proxy ? () => new HttpsProxyAgent(proxy) : undefined;
  const exporter = new OTLPTraceExporter({ url, timeoutMillis: 3000, httpAgentOptions });
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ "service.name": "troupe", "service.version": version }),
    spanProcessors: [new BatchSpanProcessor(exporter)],
  });
  return { tracer: provider.getTracer("troupe", version), stop: () => provider.shutdown().catch(() => {}) };
}

interface Activity {
  /** One of the GenAI conventions' operations, and the agent, model or tool that it is of. */
  operation: "invoke_agent" | "chat" | "execute_tool";
  of: string;
  attributes: Attributes;
  parent?: Span;
}

/** Spans hold names, counts and times. No prompt, reply or argument leaves the host this way. */
export function startSpan(
  tracer: Tracer | undefined,
  { operation, of, attributes, parent }: Activity,
): Span | undefined {
  return tracer?.startSpan(
    `${operation} ${of}`,
    {
      kind: operation === "chat" ? SpanKind.CLIENT : SpanKind.INTERNAL,
      attributes: { "gen_ai.operation.name": operation, ...attributes },
    },
    parent ? trace.setSpan(ROOT_CONTEXT, parent) : ROOT_CONTEXT,
  );
}

export function endSpan(
  span: Span | undefined,
  { error, tokens }: { error?: string; tokens?: { input: number; output: number } },
): void {
  if (error) span?.setStatus({ code: SpanStatusCode.ERROR });
  span?.setAttributes({
    "error.type": error,
    "gen_ai.usage.input_tokens": tokens?.input,
    "gen_ai.usage.output_tokens": tokens?.output,
  });
  span?.end();
}

const providerNames: Record<string, string> = {
  google: "gcp.gemini",
  vertex: "gcp.vertex_ai",
  bedrock: "aws.bedrock",
  azure: "azure.ai.openai",
  "claude-code": "anthropic",
  codex: "openai",
};

/** As the conventions name it, from a model's prefix or a backend. */
export const providerName = (name: string) => providerNames[name] ?? name;
