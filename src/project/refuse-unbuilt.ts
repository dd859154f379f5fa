// Keeps `add` from writing a dependency that would give nothing, since its files exist only once it is published.
import { AgentpackError } from "../base/errors.ts";
import { listSome, plural } from "../base/text.ts";
import type { Context } from "../model/context.ts";
import { isUnbuilt } from "../pipeline/read/unbuilt.ts";
import { suggestBuiltBranch } from "../pipeline/resolve/built-branch.ts";
import type { WantedSource } from "../pipeline/resolve/wanted-source.ts";
import { contentOf } from "../pipeline/stage/contents.ts";
import { openStore } from "../pipeline/store/store.ts";
import type { ProjectState } from "./state.ts";

/** Gives the modules that `--all` has to leave out, after a warning. Any other new package that is unbuilt is an error. */
export async function refuseUnbuilt(
  context: Context,
  { project: { root }, packages }: ProjectState,
  wanted: Map<string, { target: WantedSource; isNew: boolean }>,
  all: boolean,
): Promise<string[]> {
  const unbuilt = packages.flatMap(({ module, locked, tree }) => {
    const asked = wanted.get(module);
    if (!asked?.isNew) return [];
    const content = contentOf(context, { module, tree });
    return isUnbuilt(content, tree)
      ? { module, commit: locked.commit, target: asked.target, missing: content.missing }
      : [];
  });
  const named = unbuilt.find(({ target }) => !all || target.entry === undefined);
  const first = named ?? unbuilt[0];
  if (!first) return [];

  const at = { context, root, store: openStore(context, root) };
  const advice = await suggestBuiltBranch(first.target, { commit: first.commit, all }, at);
  if (!named && unbuilt.length < wanted.size) {
    const names = listSome(unbuilt.map(({ module, target }) => target.entry ?? module));
    context.reporter.warn(
      `--all leaves out ${plural(unbuilt.length, "plugin")} whose listed files are missing: ${names}. ${advice.hint}`,
    );
    return unbuilt.map(({ module }) => module);
  }
  const others =
    named || unbuilt.length === 1 ? "" : `. The same goes for ${plural(unbuilt.length - 1, "other plugin")}`;
  const problem = `has no items: its manifest lists ${listSome(first.missing)}, but the package has no such path`;
  throw new AgentpackError("PACKAGE_NOT_BUILT", `\`${first.module}\` ${problem}${others}`, advice);
}
