import { expect, test } from "vitest";
import { jsonSchemas } from "../../src/model/json-schemas.ts";

test.for(Object.entries(jsonSchemas()))(
  "schemas/%s is current (`npm run schemas` renews it)",
  async ([name, schema]) => {
    await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(`../../schemas/${name}`);
  },
);
