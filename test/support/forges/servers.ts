import { once } from "node:events";
import { createServer, request } from "node:http";
import { onTestFinished } from "vitest";

export async function serve(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * What stands between Troupe and a forge. It records each call. `answersWith` takes the forge's place, and `losesAnswerTo` lets
 * the next call that matches through and then cuts the connection, after running `meanwhile`.
 */
export async function unreliableNetwork(target) {
  const losses = [];
  const network = {
    calls: [],
    answersWith: undefined,
    losesAnswerTo: (pattern, meanwhile) => new Promise((resolve) => losses.push({ pattern, meanwhile, resolve })),
  };
  network.url = await serve((incoming, response) => {
    const call = { line: `${incoming.method} ${incoming.url}` };
    network.calls.push(call);
    if (network.answersWith) return response.writeHead(...network.answersWith).end("{}");
    const index = losses.findIndex(({ pattern }) => pattern.test(call.line));
    const [loss] = index < 0 ? [] : losses.splice(index, 1);
    const forwarded = request(
      target + incoming.url,
      { method: incoming.method, headers: incoming.headers },
      async (answer) => {
        call.status = answer.statusCode;
        if (!loss) return answer.pipe(response.writeHead(answer.statusCode, answer.headers));
        await once(answer.resume(), "end");
        await loss.meanwhile?.();
        response.destroy();
        loss.resolve();
      },
    );
    return incoming.pipe(forwarded.on("error", () => response.destroy()));
  });
  return network;
}
