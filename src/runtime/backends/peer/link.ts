import { AgentCard, type Part, SendMessageRequest } from "@a2a-js/sdk";
import {
  type Client,
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from "@a2a-js/sdk/client";
import { codeOf, messageOf, Refusal } from "../../../core/errors.ts";
import type { Environment } from "../../../core/home.ts";
import { outboundFetch } from "../../../core/outbound.ts";
import { version } from "../../../core/package.ts";
import type { Peer } from "../../../domain/peers/peers.ts";
import { checkUrl } from "../../../domain/peers/peers.ts";

/** The peer did not answer. If `wasSent` is false, it cannot have acted on the request. */
export class Unreachable extends Error {
  constructor(
    message: string,
    readonly wasSent: boolean,
  ) {
    super(message);
  }
}

/** An ask holds its request open for as long as the teammate takes, so only TCP's keep-alive notices a dead link. */
const LIMITS = { maxResponseSize: 8 * 1024 * 1024, pipelining: 0 };

/** The card of a Troupe host, which is the same but for its address. */
export const hostCard = (origin: string) =>
  AgentCard.fromJSON({
    name: "Troupe",
    description: "A host for teams of AI agents. It answers the hosts that it is paired with.",
    version,
    supportedInterfaces: [{ url: `${origin}/a2a`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: { streaming: false, pushNotifications: false },
    securitySchemes: { pairing: { httpAuthSecurityScheme: { scheme: "bearer" } } },
    securityRequirements: [{ schemes: { pairing: { list: [] } } }],
    defaultInputModes: ["application/json"],
    defaultOutputModes: ["text/plain", "application/json"],
    skills: [
      {
        id: "member",
        name: "Team member",
        description: "Answers a team's mail as one of its members.",
        tags: ["team"],
      },
    ],
  });

export function connectPeer(
  { kind, url, token, allow_http }: Peer,
  env: Environment,
  signal: AbortSignal,
): Promise<Client> {
  const home = new URL(url ?? "");
  const fetchImpl: typeof fetch = async (target, init) => {
    // A card may name any address. Neither mail nor the token follows it to another machine.
    const { hostname, origin } = checkUrl(String(target), allow_http === 1);
    if (token ? origin !== home.origin : hostname !== home.hostname)
      throw new Refusal("invalid", `Its card points to ${origin}. Add it by that address if you trust it.`);
    const headers = new Headers(init?.headers);
    if (token) headers.set("authorization", `Bearer ${token}`);
    const options = { signal, ...init, headers, redirect: "error" } as const;
    const response = await outboundFetch(env, LIMITS)(target, options).catch((error) => {
      const code = codeOf(error.cause) ?? messageOf(error);
      throw new Unreachable(
        code,
        !/^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/.test(code),
      );
    });
    if (response.status === 401 || response.status === 403)
      throw new Refusal("forbidden", `It refused this host (${response.status}).`);
    if (response.status >= 500 || response.status === 429)
      throw new Unreachable(`it answered ${response.status}`, response.status !== 503 && response.status !== 429);
    return response;
  };
  const options = { fetchImpl, legacyCompat: { enabled: true } };
  const factory = new ClientFactory({
    transports: [new JsonRpcTransportFactory(options), new RestTransportFactory(options)],
    cardResolver: new DefaultAgentCardResolver(options),
  });
  if (kind === "host") return factory.createFromAgentCard(hostCard(home.origin));
  return home.pathname.endsWith(".json")
    ? factory.createFromUrl(home.href, "")
    : factory.createFromUrl(home.href.replace(/\/?$/, "/"));
}

export const sendMessageRequest = (
  message: { messageId: string; contextId?: string | null; parts: object[]; metadata?: object },
  returnImmediately: boolean,
) =>
  SendMessageRequest.fromJSON({
    message: { role: "ROLE_USER", ...message },
    configuration: { returnImmediately, historyLength: 0 },
  });

export const dataIn = (parts: Part[] = []): unknown =>
  parts.find(({ content }) => content?.$case === "data")?.content?.value;

export const textIn = (parts: Part[] = []) =>
  parts
    .map(({ content }) =>
      content?.$case === "text"
        ? content.value
        : content?.$case === "data"
          ? JSON.stringify(content.value)
          : "[a file, left out]",
    )
    .join("\n");
