import { useParams } from "@tanstack/react-router";
import { useApi } from "../api/queries.ts";
import { Loaded } from "../ui/feedback.tsx";
import { Facts, PaneBody, PaneHeader, Section } from "../ui/layout.tsx";
import { NotInLibrary, ProjectLinks } from "./parts.tsx";

export function ServerPage() {
  const { name } = useParams({ from: "/app/library/mcp/$name" });
  const servers = useApi("GET /library/mcp");
  const server = servers.data?.servers.find((each) => each.name === name);
  return (
    <>
      <PaneHeader title={name} subtitle="MCP server" back="/library" />
      <Loaded isFlush query={servers} what="the server">
        {() =>
          server ? (
            <PaneBody>
              {server.definitions.map(({ origin, transport, summary, pin, folders }) => (
                <Section key={`${origin} ${summary} ${folders}`} title={`From ${origin}`}>
                  <Facts
                    facts={{
                      [transport === "stdio" ? "Command" : "URL"]: <code className="code">{summary}</code>,
                      Transport: transport,
                      Pin: pin,
                      Projects: <ProjectLinks folders={folders} />,
                    }}
                  />
                </Section>
              ))}
            </PaneBody>
          ) : (
            <NotInLibrary noun="server" />
          )
        }
      </Loaded>
    </>
  );
}
