import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Scripted meanings: a text's vector has a 1 for each of these groups that it uses a word of. */
const MEANINGS = [/car|automobile/, /invoice|bill/, /cat|kitten/];

/** A scripted embedding model, over OpenAI's and Gemini's protocols. Set `status`, `silent` or `padding` to make it misbehave. */
export async function scriptedEmbeddings() {
  const model = { texts: [], status: 200, silent: false, padding: 1 };
  const vectorOf = (text) => [
    ...MEANINGS.map((meaning) => Number(meaning.test(text))),
    ...Array(model.padding).fill(0.01),
  ];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const texts = body.input ?? (body.requests ?? [body]).map(({ content }) => content.parts[0].text);
    model.texts.push(...texts);
    if (model.silent) return;
    const status = texts.some((text) => text.includes("unembeddable")) ? 400 : model.status;
    const vectors = texts.map(vectorOf);
    const answer = body.input
      ? { data: vectors.map((embedding, index) => ({ index, embedding })) }
      : { embeddings: vectors.map((values) => ({ values })), embedding: { values: vectors[0] } };
    response.writeHead(status, { "content-type": "application/json" });
    response.end(JSON.stringify(status === 200 ? answer : { error: { message: "Scripted failure" } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const env = { OLLAMA_HOST: url, OPENAI_BASE_URL: `${url}/v1`, GEMINI_BASE_URL: `${url}/v1beta` };
  return Object.assign(model, { env });
}
