// Loaded by a warm launch once an agent has changed its redirected home.
export { writeBack } from "../launch/home/write-back.ts";
