import { join } from "node:path";
import { program } from "./program.ts";

require(join(program.dir, "main.cjs"));
