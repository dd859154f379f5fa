// The full program runs from V8's compiled code, where `import()` is not available. This bundle is loaded the usual way.
export const importModule = (url: string): Promise<unknown> => import(url);
