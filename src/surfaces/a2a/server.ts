import { AgentCard, Message, Task } from "@a2a-js/sdk";
import {
  PushNotificationNotSupportedError,
  RequestMalformedError,
  TaskNotFoundError,
  UnsupportedOperationError,
} from "@a2a-js/sdk/errors";
import { type A2ARequestHandler, JsonRpcTransportHandler, ServerCallContext } from "@a2a-js/sdk/server";
import { parseArguments, parseWith } from "../../core/arguments.ts";
import { asRefusal, callerLeft } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { newId } from "../../core/id.ts";
import { checkJson } from "../../core/limits.ts";
import { invoke } from "../../domain/invoke.ts";
import { readOnlyContext, teamTransaction } from "../../domain/kernel/context.ts";
import type { PeerTask } from "../../domain/peers/guests.ts";
import { cancelPeerTasks, peerDelivery, peerTask, receiveFromPeer, whyUnserved } from "../../domain/peers/guests.ts";
import { peerCall, speakerFor } from "../../domain/peers/peer-calls.ts";
import type { Peer } from "../../domain/peers/peers.ts";
import { dataIn, hostCard } from "../../runtime/backends/peer/link.ts";
import type { Runtime } from "../../runtime/turns/turn.ts";
import type { Answer } from "../http/wire.ts";

export const cardAt = (origin: string) => AgentCard.toJSON(hostCard(origin));

const said = (part: object) => ({ messageId: newId("reply"), role: "ROLE_AGENT", parts: [part] });

const taskOf = ({
  id,
  context_id: contextId,
  state,
  reply,
}: Omit<PeerTask, "state" | "peer" | "message_id"> & { state: string }) =>
  Task.fromJSON({
    id,
    contextId,
    status: { state: `TASK_STATE_${state.toUpperCase()}`, message: reply ? said({ text: reply }) : undefined },
  });

/** A message is a batch of mail for the member that this host lends, or a tool call by a member that names the peer. */
function handlerFor(runtime: Runtime, peer: Peer, signal: AbortSignal): A2ARequestHandler {
  const unsupported = (): never => {
    throw new UnsupportedOperationError();
  };
  const noPush = () => Promise.reject(new PushNotificationNotSupportedError());
  const hidden = (error: unknown) =>
    Promise.reject(
      error instanceof TaskNotFoundError ? error : new RequestMalformedError(asRefusal(error, runtime.log).message),
    );

  async function callTool(data: unknown): Promise<Answer> {
    try {
      const call = parseArguments(peerCall, data);
      return {
        ok: true,
        value: await invoke(
          runtime,
          { actor: await speakerFor(runtime, peer, call), signal },
          call.tool,
          call.input ?? {},
        ),
      };
    } catch (error) {
      return {
        ok: false,
        error: asRefusal(signal.aborted ? callerLeft() : error, runtime.log).toJSON(),
      };
    }
  }

  async function take(messageId: string, data: unknown): Promise<Task> {
    const batch = parseWith(peerDelivery, data);
    const reply = await whyUnserved(readOnlyContext(runtime), peer);
    if (reply) return taskOf({ id: newId("refused"), context_id: "", state: "rejected", reply });
    return taskOf(
      await teamTransaction(runtime, peer.lent_team ?? "", (context) =>
        receiveFromPeer(context, peer, parseWith(field.line, messageId), batch),
      ),
    );
  }

  async function look(id: string): Promise<Task> {
    const task = await peerTask(readOnlyContext(runtime), peer, id);
    if (!task) throw new TaskNotFoundError();
    const reply = task.state === "working" && (await whyUnserved(readOnlyContext(runtime), peer));
    return taskOf(reply ? { ...task, state: "failed", reply } : task);
  }

  return {
    async sendMessage({ message }) {
      const data = dataIn(message?.parts);
      return "tool" in Object(data)
        ? Message.fromJSON(said({ data: await callTool(data) }))
        : take(message?.messageId ?? "", data).catch(hidden);
    },
    getTask: ({ id }) => look(id).catch(hidden),
    cancelTask: ({ id }) =>
      look(id)
        .then(() => cancelPeerTasks(runtime, peer, id))
        .then(() => look(id))
        .catch(hidden),
    getAgentCard: async () => hostCard(runtime.url),
    getAuthenticatedExtendedAgentCard: unsupported,
    sendMessageStream: unsupported,
    resubscribe: unsupported,
    listTasks: unsupported,
    createTaskPushNotificationConfig: noPush,
    getTaskPushNotificationConfig: noPush,
    listTaskPushNotificationConfigs: noPush,
    deleteTaskPushNotificationConfig: noPush,
  };
}

export function serveA2a(runtime: Runtime, peer: Peer, body: unknown, signal: AbortSignal) {
  checkJson(runtime.settings.limits, body);
  return new JsonRpcTransportHandler(handlerFor(runtime, peer, signal)).handle(Object(body), new ServerCallContext());
}
