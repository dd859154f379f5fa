// Loaded by a warm launch once an agent has changed its redirected home.
export { writeBack } from "../pipeline/launch/home/write-back.ts";
