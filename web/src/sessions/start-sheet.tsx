import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import type { Grid } from "../../../src/gateway/api.ts";
import { call, type Input } from "../api/client.ts";
import { apiQuery, queryClient, useApi } from "../api/queries.ts";
import { FolderRow, NoFolders } from "../changes/folders.tsx";
import { withChanges } from "../search.ts";
import { Button } from "../ui/button.tsx";
import { CancelButton, Sheet } from "../ui/dialogs.tsx";
import { Loaded } from "../ui/feedback.tsx";
import { ChoiceGroup, FormProblem, fieldProblem, SelectField } from "../ui/fields.tsx";

export function StartSheet({ suitableGrid, onClose }: { suitableGrid: () => Grid; onClose: () => void }) {
  const navigate = useNavigate();
  const recent = useApi("GET /recent");
  const agents = useApi("GET /agents");
  const [chosen, choose] = useState<{ folder?: string; agent?: string; mode?: string }>({});

  // What the user has not chosen follows the folder's last launch.
  const usable = recent.data?.folders.filter(({ state }) => state === "ready") ?? [];
  const folder = usable.find(({ path }) => path === chosen.folder) ?? usable[0];
  const installed = agents.data?.agents.filter(({ is_installed }) => is_installed) ?? [];
  const agent = installed.find(({ id }) => id === (chosen.agent ?? folder?.agent)) ?? installed[0];
  const mode = folder?.modes.find((name) => name === (chosen.mode ?? folder.mode)) ?? folder?.modes[0];

  const { mutate, error, isPending } = useMutation({
    mutationFn: (body: Input<"POST /sessions">["body"]) => call("POST /sessions", { body }),
    onSuccess(session) {
      queryClient.setQueryData(apiQuery("GET /sessions").queryKey, (data) => ({
        sessions: [...(data?.sessions ?? []).filter(({ id }) => id !== session.id), session],
      }));
      return navigate({
        to: "/sessions/$machine/$sessionId",
        params: { machine: session.machine, sessionId: session.id },
        search: withChanges({ q: undefined, new: undefined }),
        replace: true,
      });
    },
  });

  return (
    <Sheet
      title="New session"
      description="The agent runs on the gateway's machine until you stop it."
      isBusy={isPending}
      onSubmit={() => folder && agent && mutate({ folder: folder.path, agent: agent.id, mode, ...suitableGrid() })}
      onClose={onClose}
      buttons={
        <>
          <CancelButton disabled={isPending} />
          <Button type="submit" look="primary" disabled={!folder || !agent} isBusy={isPending}>
            {isPending ? "Starting…" : "Start"}
          </Button>
        </>
      }
    >
      <FormProblem title="Could not start the session" error={error} fields={["folder", "agent", "mode"]} />
      <Loaded query={recent} what="recent folders">
        {({ folders }) =>
          folders.length === 0 ? (
            <NoFolders />
          ) : (
            <ChoiceGroup
              label="Folder"
              hint="A folder is offered once you have launched an agent there from a terminal."
              problem={fieldProblem(error, "folder")}
            >
              {folders.map((each) => (
                <FolderRow
                  key={each.path}
                  type="radio"
                  folder={each}
                  checked={each === folder}
                  onChange={() => choose({ agent: chosen.agent, folder: each.path })}
                />
              ))}
            </ChoiceGroup>
          )
        }
      </Loaded>
      {folder && (
        <Loaded query={agents} what="agents">
          {(data) => (
            <div className="grid grid-cols-2 gap-3">
              <SelectField
                label="Agent"
                value={agent?.id ?? ""}
                options={[
                  ...(agent ? [] : [{ value: "", label: "None found" }]),
                  ...installed.map(({ id, title }) => ({ value: id, label: title })),
                  ...data.agents
                    .filter(({ is_installed }) => !is_installed)
                    .map(({ id, title }) => ({ value: id, label: `${title} (not installed)`, disabled: true })),
                ]}
                hint={!agent && "No agent is on the gateway's PATH."}
                problem={fieldProblem(error, "agent")}
                onChange={(id) => choose({ ...chosen, agent: id })}
              />
              <SelectField
                label="Mode"
                value={mode}
                options={folder.modes.map((name) => ({ value: name, label: name }))}
                problem={fieldProblem(error, "mode")}
                onChange={(name) => choose({ ...chosen, mode: name })}
              />
            </div>
          )}
        </Loaded>
      )}
    </Sheet>
  );
}
