/** A turn needs Amp's own service, so there is nothing to drive: only the commands that work offline are run. */
export const amp = {
  id: "amp",
  executable: "amp",
  packages: { "@sourcegraph/amp": "0.0.1790142911-g7618fb" },
};
