import { useMutation } from "@tanstack/react-query";
import { useLocation, useNavigate } from "@tanstack/react-router";
import { type ReactNode, useEffect, useState } from "react";
import { PASSWORD_BYTES } from "../../../src/gateway/api.ts";
import { ApiError, call, problemOf } from "../api/client.ts";
import { forgetLogin, keepLogin } from "../api/login.ts";
import { useApi } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { Code, Loaded } from "../ui/feedback.tsx";
import { FormProblem, fieldProblem, TextField } from "../ui/fields.tsx";
import { useTitle } from "../ui/layout.tsx";

export function LoginPage() {
  const status = useApi("GET /status");
  const token = useLinkedToken();
  return (
    <main className="mx-auto flex min-h-dvh max-w-sm flex-col justify-center gap-6 px-4 pt-8 pb-24">
      <p className="flex items-center justify-center gap-2.5 text-lg font-semibold tracking-tight">
        <img src="/icon.svg" alt="" className="size-8" />
        agentpack
      </p>
      <Loaded query={status} what="the gateway's status">
        {({ is_set_up }) => (is_set_up ? <SignIn /> : <SetUp key={token} linkedToken={token} />)}
      </Loaded>
    </main>
  );
}

/** Takes the token of `gateway setup` out of the address, so that it stays out of the history. */
function useLinkedToken(): string {
  const navigate = useNavigate();
  const linked = useLocation({ select: ({ hash }) => new URLSearchParams(hash).get("token") });
  const [token, setToken] = useState(linked ?? "");
  useEffect(() => {
    if (linked === null) return;
    setToken(linked);
    forgetLogin();
    void navigate({ to: "/login", search: true, hash: "", replace: true });
  }, [linked, navigate]);
  return token;
}

function SignIn() {
  const [password, setPassword] = useState("");
  const { mutate, error, isPending } = useMutation({
    mutationFn: () => call("POST /login", { body: { password } }),
    onSuccess: ({ token }) => keepLogin(token),
  });
  return (
    <>
      <Card title="Sign in" verb="Sign in" isBusy={isPending} onSubmit={mutate}>
        <TextField
          autoFocus
          label="Password"
          type="password"
          autoComplete="current-password"
          value={password}
          problem={error ? problemOf(error) : undefined}
          onChange={setPassword}
        />
      </Card>
      <p className="text-center text-[13px] text-muted">
        Forgot it? On the gateway's machine, run
        <br />
        <Code>agentpack gateway setup --reset</Code>
      </p>
    </>
  );
}

function SetUp({ linkedToken }: { linkedToken: string }) {
  const [token, setToken] = useState(linkedToken);
  const [password, setPassword] = useState("");
  const [repeated, setRepeated] = useState("");
  const { mutate, error, isPending } = useMutation({
    async mutationFn() {
      if (password !== repeated) {
        throw new ApiError({ code: "MISMATCH", message: "The two passwords differ", field: "repeated" });
      }
      return call("POST /setup", { body: { token: token.trim(), password } });
    },
    onSuccess: (login) => keepLogin(login.token),
  });
  const newPassword = { type: "password", autoComplete: "new-password" };
  return (
    <Card title="Set up your gateway" verb="Set password and sign in" isBusy={isPending} onSubmit={mutate}>
      <p className="-mt-3 text-muted">Whoever has this password can run commands as you, so choose a strong one.</p>
      <TextField
        autoFocus={!linkedToken}
        label="Set-up token"
        hint={
          <>
            Printed by <Code>agentpack gateway setup</Code>
          </>
        }
        value={token}
        problem={fieldProblem(error, "token")}
        onChange={setToken}
      />
      <TextField
        {...newPassword}
        autoFocus={Boolean(linkedToken)}
        label="New password"
        hint={`${PASSWORD_BYTES.min} to ${PASSWORD_BYTES.max} characters`}
        value={password}
        problem={fieldProblem(error, "password")}
        onChange={setPassword}
      />
      <TextField
        {...newPassword}
        label="Repeat the password"
        value={repeated}
        problem={fieldProblem(error, "repeated")}
        onChange={setRepeated}
      />
      <FormProblem title="Could not set the password" error={error} fields={["token", "password", "repeated"]} />
    </Card>
  );
}

interface CardProps {
  title: string;
  verb: string;
  isBusy: boolean;
  onSubmit: () => void;
  children: ReactNode;
}

function Card({ title, verb, isBusy, onSubmit, children }: CardProps) {
  useTitle(title);
  return (
    <form
      className="flex flex-col gap-4 rounded-2xl border bg-surface p-6 shadow-sm"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      <h1 className="text-base font-semibold">{title}</h1>
      {children}
      <Button type="submit" look="primary" isBusy={isBusy} className="wide:h-9">
        {verb}
      </Button>
    </form>
  );
}
