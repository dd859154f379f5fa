export const toolPrefix = (server: string) => `mcp__${server.replaceAll("-", "_")}__`;
