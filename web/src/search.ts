// The query parameters of the routes. A bad value counts as absent.

type Reader<Value> = (value: unknown) => Value | undefined;

export const text: Reader<string> = (value) => (typeof value === "string" && value !== "" ? value : undefined);

export const flag: Reader<true> = (value) => (["", "1", "true"].includes(String(value)) ? true : undefined);

export const ordinal: Reader<number> = (value) => (/^[1-9]\d{0,8}$/.test(String(value)) ? Number(value) : undefined);

export const oneOf =
  <const Value>(...values: Value[]): Reader<Value> =>
  (value) =>
    values.find((known) => known === value);

/** A place in this app. Only the URL parser knows all the ways to spell another host, such as `/\host`. */
export const localPath: Reader<string> = (value) => {
  if (typeof value !== "string" || !value.startsWith("/") || !URL.canParse(value, location.origin)) return undefined;
  const { origin, pathname, search } = new URL(value, location.origin);
  return origin === location.origin && !/^\/(\/|login\b)/.test(pathname) ? pathname + search : undefined;
};

/** Every key is in the result, since the router would otherwise keep its raw value. */
export function searchOf<Readers extends Record<string, Reader<unknown>>>(readers: Readers) {
  return (search: Record<string, unknown>) =>
    Object.fromEntries(Object.entries(readers).map(([key, read]) => [key, read(search[key])])) as {
      [Key in keyof Readers]?: ReturnType<Readers[Key]>;
    };
}

/** For a link that keeps the other parameters. */
export const withChanges = (changes: Record<string, unknown>) => (search: object) => ({ ...search, ...changes });

/** The router's own format is JSON, in which the filter `1.0` would become a number. */
export const parseSearch = (query: string) => Object.fromEntries(new URLSearchParams(query));

export function stringifySearch(search: Record<string, unknown>): string {
  const present = Object.entries(search).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(present.map(([key, value]) => [key, value === true ? "1" : String(value)]));
  return present.length > 0 ? `?${query}` : "";
}
