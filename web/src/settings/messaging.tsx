import { SendIcon } from "lucide-react";
import { useState } from "react";
import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { Action } from "../ui/button.tsx";
import { Copyable } from "../ui/fields.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Empty, Facts, Notice, Section } from "../ui/page.tsx";

export function Messaging() {
  const read = useRead("telegram_get", {});
  const [code, setCode] = useState<string>();
  return (
    <Section
      title="Telegram team chat"
      caption="Escalations are pushed there, and your replies are posted to the thread. Gated actions are never approved from chat."
    >
      <Loaded read={read}>
        {({ configured, bot, boundTo, unsent, problem }) => (
          <>
            {problem && <Notice>{problem}</Notice>}
            {!configured ? (
              <Empty icon={SendIcon} title="The host has no bot">
                Make one with @BotFather, and start the host with its token in TROUPE_TELEGRAM_TOKEN.
              </Empty>
            ) : boundTo ? (
              <div className="card row justify-between p-4">
                <Facts
                  facts={{
                    Bot: bot && `@${bot}`,
                    "Speaks as you": boundTo,
                    "Waiting to be sent": unsent > 0 && unsent,
                  }}
                />
                <Action look="danger" run={() => call("telegram_unbind", {}).then(() => setCode(undefined))}>
                  Unbind
                </Action>
              </div>
            ) : (
              <div className="card grid gap-3 p-4">
                {code && (
                  <Copyable
                    label={`Send this to ${bot ? `@${bot}` : "your bot"}`}
                    hint="It works once, within ten minutes."
                    value={`/bind ${code}`}
                  />
                )}
                <Action
                  look={code ? "plain" : "primary"}
                  className="justify-self-start"
                  run={async () => setCode((await call("telegram_bind", {})).code)}
                >
                  {code ? "New code" : "Bind a chat"}
                </Action>
              </div>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}
