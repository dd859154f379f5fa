// The one password, and the token that allows setting it. Only hashes of them are stored.
import { scrypt } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { sha256 } from "../../base/hash.ts";
import { readVersioned, writeVersioned } from "../../base/versioned-json.ts";
import type { Home } from "../../model/home.ts";
import { gatewayPath } from "../../pipeline/launch/gateway.ts";
import { isSameSecret, newSecret } from "../secrets.ts";

export interface Admin {
  salt: string;
  scrypt: typeof COST;
  hash: string;
}

const COST = { N: 2 ** 15, r: 8, p: 3 };
const adminFile = (home: Home) => gatewayPath(home, "admin.json");
const tokenFile = (home: Home) => gatewayPath(home, "setup.json");

export function isSetUp(home: Home): boolean {
  return existsSync(adminFile(home));
}

export function readAdmin(home: Home): Admin | undefined {
  return readVersioned(adminFile(home));
}

/** It withdraws the password and any earlier token. */
export function beginSetup(home: Home): string {
  const token = newSecret();
  writeVersioned(tokenFile(home), { sha256: sha256(token) });
  rmSync(adminFile(home), { force: true });
  return token;
}

/** `undefined` unless the token is the current one. */
export async function finishSetup(home: Home, token: string, password: string): Promise<Admin | undefined> {
  const settings = { salt: newSecret(), scrypt: COST };
  const admin = { ...settings, hash: await hashPassword(password, settings) };
  // Nothing is awaited from here on, so two requests cannot both use the token.
  const expected = readVersioned<{ sha256: string }>(tokenFile(home))?.sha256;
  if (expected === undefined || !isSameSecret(sha256(token), expected)) return undefined;
  writeVersioned(adminFile(home), admin, { flush: true });
  rmSync(tokenFile(home));
  return admin;
}

export async function isPasswordOf(admin: Admin, password: string): Promise<boolean> {
  return isSameSecret(await hashPassword(password, admin), admin.hash);
}

/** A phone and a desktop may compose the same accented letter differently. */
function hashPassword(password: string, { salt, scrypt: cost }: Omit<Admin, "hash">): Promise<string> {
  return new Promise((resolve, reject) =>
    scrypt(password.normalize("NFC"), salt, 32, { ...cost, maxmem: 256 * cost.N * cost.r }, (error, key) =>
      error ? reject(error) : resolve(key.toString("base64url")),
    ),
  );
}
