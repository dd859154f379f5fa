import { gzipSync } from "node:zlib";

/** In gzipped kilobytes of 1,000 bytes. They are never raised. */
const BUDGETS = { initialScript: 170, initialStyle: 30, lazyChunk: 100 };

/** A Vite plugin that fails the build above a budget. */
export function enforceBudgets() {
  return {
    name: "budgets",
    writeBundle(_options, bundle) {
      const measures = measure(bundle);
      for (const line of measures.map(describe)) this.info(line);
      const excesses = measures.filter(({ size, budget }) => size > budget);
      if (excesses.length > 0) this.error(`The web app is over its budget:\n${excesses.map(describe).join("\n")}`);
    },
  };
}

function measure(bundle) {
  const chunks = Object.values(bundle).filter(({ type }) => type === "chunk");
  const initial = new Set(chunks.filter(({ isEntry }) => isEntry));
  for (const chunk of initial) for (const name of chunk.imports) initial.add(bundle[name]);

  const stylesOf = (chunk) => [...chunk.viteMetadata.importedCss].map((name) => bundle[name]);
  return [
    { name: "initial JavaScript", size: sizeOf([...initial]), budget: BUDGETS.initialScript },
    { name: "initial CSS", size: sizeOf([...initial].flatMap(stylesOf)), budget: BUDGETS.initialStyle },
    ...chunks
      .filter((chunk) => !initial.has(chunk))
      .map((chunk) => ({ name: chunk.fileName, size: sizeOf([chunk, ...stylesOf(chunk)]), budget: BUDGETS.lazyChunk })),
  ];
}

const sizeOf = (files) => files.reduce((sum, file) => sum + gzipSync(file.code ?? file.source).length, 0) / 1000;
const describe = ({ name, size, budget }) => `${name}: ${size.toFixed(1)} of ${budget} KB`;
