import { listSome } from "../../base/text.ts";

const PATHS_SHOWN = 10;

export function listPaths(paths: string[]): string {
  return listSome(paths, PATHS_SHOWN);
}
