import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { Agentpack, RestorePreview } from "../../../src/gateway/api.ts";
import { call } from "../api/client.ts";
import { apiQuery, useApi } from "../api/queries.ts";
import { ChangeSheet } from "../changes/change-sheet.tsx";
import { FolderRow, NoFolders } from "../changes/folders.tsx";
import { Badge, Banner, Loaded } from "../ui/feedback.tsx";
import { ChoiceGroup } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";

const LINES = {
  added: { Tag: "ins", sign: "+", look: "bg-good/10 text-good" },
  removed: { Tag: "del", sign: "−", look: "bg-danger/10 text-danger" },
  kept: { Tag: "div", sign: " ", look: "text-muted" },
} as const;

interface RestoreSheetProps {
  agentpack: Agentpack;
  revision: number;
  onClose: () => void;
}

export function RestoreSheet({ agentpack, revision, onClose }: RestoreSheetProps) {
  const recent = useApi("GET /recent");
  const [chosen, choose] = useState(agentpack.folder);
  const folder = recent.data?.folders.find(({ path, state }) => path === chosen && state === "ready")?.path;
  // The gateway refuses the restore unless the files are still those that were previewed.
  const [base, setBase] = useState<string>();
  const params = { id: agentpack.id, revision };

  return (
    <ChangeSheet
      title={`Restore revision ${revision} of ${agentpack.name}`}
      description="It replaces one project's manifest and lock. A failure puts both back."
      verb="Restore"
      progress="Restoring…"
      folders={folder ? [folder] : []}
      isComplete={base !== undefined}
      send={async ({ approve, restart }) => {
        if (!folder || base === undefined) return [];
        const body = { folder, base, approve, restart };
        return [await call("POST /library/agentpacks/:id/revisions/:revision/restore", { params, body })];
      }}
      onClose={onClose}
    >
      {() => (
        <>
          <Loaded query={recent} what="projects">
            {({ folders }) =>
              folders.length === 0 ? (
                <NoFolders />
              ) : (
                <ChoiceGroup label="Project">
                  {folders.map((each) => (
                    <FolderRow
                      key={each.path}
                      type="radio"
                      folder={each}
                      checked={each.path === folder}
                      onChange={() => choose(each.path)}
                    />
                  ))}
                </ChoiceGroup>
              )
            }
          </Loaded>
          {folder && <Preview key={folder} params={params} folder={folder} onShown={setBase} />}
        </>
      )}
    </ChangeSheet>
  );
}

interface PreviewProps {
  params: { id: string; revision: number };
  folder: string;
  onShown: (base: string | undefined) => void;
}

/** It compares afresh each time it appears, so going back from a refusal shows the files as they are now. */
function Preview({ params, folder, onShown }: PreviewProps) {
  const preview = useQuery({
    ...apiQuery("POST /library/agentpacks/:id/revisions/:revision/restore-preview", { params, body: { folder } }),
    staleTime: 0,
    gcTime: 0,
  });
  const base = preview.data?.is_current ? undefined : preview.data?.base;
  useEffect(() => onShown(base), [base, onShown]);
  return (
    <Loaded query={preview} what="the difference">
      {(data) => <Difference {...data} />}
    </Loaded>
  );
}

function Difference({ is_current, packages, manifest, mode, needs_local_configuration }: RestorePreview) {
  if (is_current) return <Banner tone="good" title="This project already matches the revision" />;
  const changed = packages.filter(({ from, to }) => from !== to);
  return (
    <>
      <MissingCredentials names={needs_local_configuration} />
      {(changed.length > 0 || mode.from !== mode.to) && (
        <Section title="Changes">
          <ul className="card">
            {changed.map(({ module, from, to }) => (
              <Change key={module} name={module} from={from} to={to} />
            ))}
            {mode.from !== mode.to && <Change name="Mode" {...mode} />}
          </ul>
        </Section>
      )}
      {manifest.some(({ change }) => change !== "kept") && (
        <Section title="Manifest">
          <div className="card code divide-y-0 bg-panel py-2 leading-5 whitespace-pre-wrap">
            {manifest.map(({ change, text }, index) => {
              const { Tag, sign, look } = LINES[change];
              return (
                // biome-ignore lint/suspicious/noArrayIndexKey: lines repeat, and hold no state
                <Tag key={index} className={`block pr-3 pl-7 -indent-4 no-underline ${look}`}>
                  {sign} {text}
                </Tag>
              );
            })}
          </div>
        </Section>
      )}
    </>
  );
}

function Change({ name, from, to }: { name: string; from: string | null; to: string | null }) {
  return (
    <li className="flex items-center justify-between gap-3 px-4 py-2.5 wrap-anywhere">
      <div>
        <p className="font-medium">{name}</p>
        <p className="text-[13px] text-muted">{[from, to].filter(Boolean).join(" → ")}</p>
      </div>
      {from === null ? (
        <Badge tone="good">Added</Badge>
      ) : to === null ? (
        <Badge tone="danger">Removed</Badge>
      ) : (
        <Badge tone="info">Changed</Badge>
      )}
    </li>
  );
}

export function MissingCredentials({ names }: { names: string[] }) {
  if (names.length === 0) return null;
  return (
    <Banner tone="warn" title="Needs local configuration">
      These values were left out as credentials, or were not confirmed. A project has to supply them itself:
      <span className="code mt-1 block">{names.join("\n")}</span>
    </Banner>
  );
}
