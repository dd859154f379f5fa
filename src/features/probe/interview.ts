// Puts a probe's questions: once with the staged content alone, and once more with the checkout's documents.
import { readFileSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { sha256 } from "../../base/hash.ts";
import type { Agent } from "../../model/agent/agent.ts";
import type { Listing } from "../../model/agent/probe.ts";
import { type Answer, ask } from "./ask.ts";
import { documentsIn } from "./documents.ts";
import { type ListingResult, noCoverage, type Observation, observe } from "./observe.ts";
import { MAX_EVIDENCE_BYTES, type ProbeReceipt, SCOPES } from "./receipts.ts";
import { copyDocuments, type Sandbox, type StagedSandbox } from "./sandbox.ts";

export interface ProbeRun {
  agent: Agent;
  executable: string;
  sandbox: Sandbox;
  checkout: string;
  receiptId: string;
  deadline: number;
  stage(): StagedSandbox;
}

export interface Transcript extends Observation {
  version?: string;
  termination: ProbeReceipt["termination"];
  /** Why it did not complete. */
  failure?: string;
  /** By `evidence_ref`. */
  evidence: Map<string, string>;
  staged?: StagedSandbox;
  /** The commands whose output was not understood. */
  unread: string[];
}

const ENDINGS = { failed: "failed", cancelled: "was interrupted", timed_out: "did not end in time" };

export async function interview(setting: ProbeRun): Promise<Transcript> {
  const { agent, executable, sandbox, deadline } = setting;
  const { cwd } = sandbox.context;
  const transcript = emptyTranscript();
  const methodOf = (args: string[]) => [agent.commandLine.executable, ...args].join(" ");

  /** Gives nothing once the agent has failed. */
  async function put({ args, input }: Pick<Listing, "args" | "input">, staged?: StagedSandbox) {
    const process = { executable, args: [...(staged?.args ?? []), ...args], env: (staged ?? sandbox.context).env, cwd };
    const answer = await ask(process, { input, dir: sandbox.dir, deadline });
    transcript.termination = answer.termination;
    transcript.failure = describeFailure(methodOf(args), answer);
    return transcript.failure ? undefined : answer.output;
  }

  /** An answer that is too long to keep is kept as what was read from it. */
  function keep(args: string[], output: string, read: unknown): ListingResult["proof"] {
    const text = Buffer.byteLength(output) <= MAX_EVIDENCE_BYTES ? output : JSON.stringify(read ?? null);
    const evidence_ref = `${setting.receiptId}/${transcript.evidence.size + 1}.txt`;
    transcript.evidence.set(evidence_ref, text);
    return { evidence: "observed", method: methodOf(args), evidence_ref, evidence_digest: `sha256:${sha256(text)}` };
  }

  async function list(listings: Listing[], staged: StagedSandbox): Promise<ListingResult[] | undefined> {
    const listingResults: ListingResult[] = [];
    for (const listing of listings) {
      const output = await put(listing, staged);
      if (output === undefined) return undefined;
      const listed = listing.read(output);
      if (!listed) transcript.unread.push(methodOf(listing.args));
      const when = listing.omits?.when;
      const isPartial = !!when && documents(staged).some((file) => when.test(readFileSync(file, "utf8")));
      listingResults.push({ listing, listed, isPartial, proof: keep(listing.args, output, listed) });
    }
    return listingResults;
  }

  const documents = ({ generation }: StagedSandbox) =>
    [generation, cwd].flatMap((root) => documentsIn(root, ["."]).map((path) => join(root, path)));
  const withoutCoverage = (reason: string) => ({
    ...transcript,
    coverage: [...transcript.coverage, ...SCOPES.flatMap((scope) => noCoverage(scope, reason))],
  });

  const printed = await put({ args: ["--version"] });
  if (printed === undefined) return withoutCoverage("the probe failed");
  const version = /\d+\.\d+\.\d+/.exec(printed)?.[0];
  if (version) {
    const where = { category: "runtime", scope: "native_catalog" } as const;
    const proof = keep(["--version"], printed, version);
    const artifact_id = `runtime:${agent.id}`;
    transcript.version = version;
    transcript.coverage.push({ ...where, completeness: "complete", reason: `printed by \`${proof.method}\`` });
    transcript.properties.push({ ...where, artifact_id, property: "native_version", value: version, ...proof });
  }

  const { probe } = agent;
  if (!probe) return withoutCoverage(`${agent.title} lists no skills, commands or subagents without an account`);
  const listings = probe.listings(version);
  if (typeof listings === "string") return withoutCoverage(listings);

  const staged = setting.stage();
  const alone = await list(listings, staged);
  copyDocuments(sandbox, setting.checkout, probe.reads);
  const isSame = documentsIn(cwd, probe.reads).length === 0;
  const inWorkspace = alone && (isSame ? alone : await list(listings, staged));
  if (!alone || !inWorkspace) return withoutCoverage("the probe failed");

  const expectation = {
    report: staged.report,
    readsInOverlay: agent.readsInOverlay ?? [],
    isStaged: (path: string) => path.startsWith(sandbox.stateDir + sep),
    unstable: probe.picksAtRandom ? repeatedSkills(documents(staged)) : [],
  };
  for (const scope of SCOPES) {
    const { coverage, properties } = observe(scope, scope === "workspace_session" ? inWorkspace : alone, expectation);
    transcript.coverage.push(...coverage);
    transcript.properties.push(...properties);
  }
  return { ...transcript, staged };
}

export function emptyTranscript(): Transcript {
  const termination = { status: "failed", native_exit_code: null } as const;
  return { coverage: [], properties: [], evidence: new Map(), unread: [], termination };
}

function describeFailure(method: string, { termination, errors }: Answer): string | undefined {
  const { status, native_exit_code: code } = termination;
  if (status === "completed") return undefined;
  const lastWords = errors.trim().slice(-400);
  return `\`${method}\` ${ENDINGS[status]}${code ? ` with exit code ${code}` : ""}${lastWords && `: ${lastWords}`}`;
}

function repeatedSkills(files: string[]): string[] {
  const names = files.filter((file) => basename(file) === "SKILL.md").map((file) => basename(dirname(file)));
  return names.filter((name, index) => names.indexOf(name) !== index);
}
