import { useQuery } from "@tanstack/react-query";
import { useLocation } from "@tanstack/react-router";
import { request } from "../api/client.ts";
import { Input } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Notice } from "../ui/page.tsx";
import { Logo } from "./logo.tsx";

/** Signing in or out starts the app afresh, so that nothing read under one token is shown under another. */
export async function signIn(credentials: { code: string } | { token: string }): Promise<void> {
  await request("POST", "/api/session", credentials);
  // A link may lead on to a team's page, and nowhere else.
  const [team = "/"] = /^\/projects\/[\w-]+$/.exec(new URLSearchParams(location.search).get("then") ?? "") ?? [];
  location.replace(location.pathname === "/sign-in" ? team : location.pathname + location.search);
}

export async function signOut(): Promise<void> {
  await request("DELETE", "/api/session");
  sessionStorage.clear();
  location.assign("/");
}

export function SignIn() {
  const code = useLocation().hash;
  const link = useQuery({
    queryKey: ["sign-in", code],
    queryFn: () => signIn({ code }).then(() => true),
    enabled: code !== "",
  });
  if (code && !link.error) return null;
  return (
    <main className="mx-auto grid max-w-sm gap-5 px-4 pt-[16dvh]">
      <Logo />
      <div>
        <h1 className="font-semibold text-xl">Sign in</h1>
        <p className="mt-1 text-muted">
          Run <code className="text-ink text-xs">troupe open</code> on the host's machine for a link, or paste a token.
        </p>
      </div>
      {link.error && <Notice tone="bad">{link.error.message}</Notice>}
      <Form submit="Sign in" onSubmit={({ text }) => signIn({ token: text("token") })}>
        <Input label="Token" name="token" type="password" required />
      </Form>
    </main>
  );
}
