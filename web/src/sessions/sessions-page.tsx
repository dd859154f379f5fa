import { Link, Outlet, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { useRef } from "react";
import type { Session } from "../../../src/gateway/api.ts";
import { useAgentTitle, useApi } from "../api/queries.ts";
import { folderName, matches } from "../format.ts";
import { gridFor, isPhone } from "../terminal/fit.ts";
import { Empty, Loaded, ProblemBanner } from "../ui/feedback.tsx";
import { Filter, Select } from "../ui/fields.tsx";
import { ListPane, ROW, RowGroup, RowText, Split, useTitle } from "../ui/layout.tsx";
import { SheetLink } from "../ui/sheet-link.tsx";
import { Age } from "../ui/time.tsx";
import { NoSessions } from "./no-sessions.tsx";
import { StartSheet } from "./start-sheet.tsx";

const GROUPINGS = [
  { value: "project", label: "By project" },
  { value: "machine", label: "By machine" },
];
const DOTS = { running: "bg-good", restarting: "bg-warn", ended: "border border-muted" };

export function SessionsPage() {
  const search = useSearch({ from: "/app/sessions" });
  const { sessionId } = useParams({ strict: false });
  const navigate = useNavigate();
  const sessions = useApi("GET /sessions");
  const terminalProblem = useApi("GET /settings").data?.terminal_problem;
  const pane = useRef<HTMLDivElement>(null);
  useTitle(sessionId ? undefined : "Sessions");

  const change = (changes: typeof search) => navigate({ to: ".", search: { ...search, ...changes }, replace: true });
  // On a phone the pane is hidden until it has a session, and then fills the window.
  const suitableGrid = () =>
    gridFor(
      pane.current && !isPhone() ? pane.current.getBoundingClientRect() : { width: innerWidth, height: innerHeight },
    );

  const list = (
    <ListPane
      title="Sessions"
      action={
        <SheetLink opens="new" look="plain">
          New
        </SheetLink>
      }
      tools={
        <>
          <Filter label="Filter sessions" value={search.q} onChange={(q) => change({ q })} />
          <Select
            isQuiet
            aria-label="Group"
            options={GROUPINGS}
            value={search.group ?? "project"}
            onChange={(group) => change({ group: group === "machine" ? group : undefined })}
          />
        </>
      }
    >
      <Loaded query={sessions} what="sessions">
        {(data) => <SessionList sessions={data.sessions} />}
      </Loaded>
    </ListPane>
  );
  return (
    <>
      {terminalProblem && (
        <ProblemBanner isFlush tone="warn" title="Sessions cannot have a terminal" problem={terminalProblem} />
      )}
      <Split list={list} hasChoice={Boolean(sessionId)}>
        <div ref={pane} className="flex min-h-0 flex-1 flex-col">
          <Outlet />
        </div>
      </Split>
      {search.new && <StartSheet suitableGrid={suitableGrid} onClose={() => change({ new: undefined })} />}
    </>
  );
}

function SessionList({ sessions }: { sessions: Session[] }) {
  const { q, group } = useSearch({ from: "/app/sessions" });
  const machine = useApi("GET /settings").data?.machine;
  const titleOf = useAgentTitle();

  if (sessions.length === 0) {
    return (
      <>
        <p className="p-6 text-center text-muted max-wide:hidden">No sessions</p>
        <div className="flex flex-1 wide:hidden">
          <NoSessions />
        </div>
      </>
    );
  }
  const shown = sessions.filter(({ name, folder, agent, mode }) =>
    matches(q, name, folder, agent, titleOf(agent), mode),
  );
  if (shown.length === 0) return <Empty icon="search" title="No session matches" />;

  const keyOf = (session: Session) => (group === "machine" ? session.machine : session.folder);
  const nameOf = (key: string) => (key === machine?.id ? machine.name : folderName(key));
  return [...new Set(shown.map(keyOf))]
    .sort((a, b) => nameOf(a).localeCompare(nameOf(b)))
    .map((key) => (
      <RowGroup key={key} title={nameOf(key)} tooltip={group === "machine" ? undefined : key}>
        {shown
          .filter((session) => keyOf(session) === key)
          .map((session) => (
            <li key={session.id}>
              <Link
                to="/sessions/$machine/$sessionId"
                params={{ machine: session.machine, sessionId: session.id }}
                search={{ q, group }}
                className={ROW}
              >
                <span className={`mt-1.5 size-2 shrink-0 rounded-full ${DOTS[session.state]}`} />
                <RowText title={session.name} aside={<Age of={session.started_at} />}>
                  {[
                    titleOf(session.agent),
                    group === "machine" && folderName(session.folder),
                    session.kind === "headless" && "headless",
                    session.state,
                  ]
                    .filter(Boolean)
                    .join(" · ")}
                </RowText>
              </Link>
            </li>
          ))}
      </RowGroup>
    ));
}
