/** Bounds what the caches of one cell hold, so that no cell can fill the manager's memory (G9). */
import { Context, Effect, Predicate } from "effect"
import type { CacheView } from "./cache.ts"
import { Malformed } from "./errors.ts"

export const DEFAULT_CACHE_BYTES = 128 * 1024 * 1024

/** With its slot in the parent. An object has a header and a hidden class or a table besides. */
const VALUE_BYTES = 32
const OBJECT_BYTES = 64

/** About what parsed JSON takes on the heap. It does not recurse, since the depth is the cell's to choose. */
export function weigh(json: unknown): number {
  let bytes = 0
  for (const pending = [json]; pending.length > 0; bytes += VALUE_BYTES) {
    const value = pending.pop()
    if (typeof value === "string") bytes += Buffer.byteLength(value)
    if (!Predicate.isObjectOrArray(value)) continue
    bytes += OBJECT_BYTES
    for (const [key, inner] of Object.entries(value)) {
      bytes += key.length
      pending.push(inner)
    }
  }
  return bytes
}

/** What it adds to hold `after` in place of `before`. Either may be absent. */
export const growthOf = (after: unknown, before: unknown): number =>
  (after ? weigh(after) : 0) - (before ? weigh(before) : 0)

/** It was refused for its size, so asking again soon would only cost as much again. */
export class Overfull extends Malformed {}

export class Account {
  readonly limit: () => number
  #bytes = 0

  constructor(limit: () => number) {
    this.limit = limit
  }

  /** Negative to give back. */
  add(bytes: number): void {
    this.#bytes += bytes
  }

  expectRoom(bytes = 0): Effect.Effect<void, Overfull> {
    if (this.#bytes + bytes <= this.limit()) return Effect.void
    const message = `The cell holds more than the ${this.limit()} bytes that the manager keeps of one. If that is right, raise cellCacheLimitBytes`
    return Effect.fail(new Overfull({ message }))
  }
}

/** A list is gathered beside the cache that it will replace, so each has the limit to itself. */
export interface Allowance {
  readonly cached: Account
  readonly listed: Account
}

export const allowanceOf = (limit: () => number): Allowance => ({
  cached: new Account(limit),
  listed: new Account(limit),
})

/**
 * Room for a cell's copies of the project's own deployments, with their records and reports, so that no tenant's can
 * use up a cell's limit (G9). It never shrinks, since a cell keeps a large one until the smaller is written.
 */
export function roomFor(deployments: Pick<CacheView<unknown>, "subscribe">): () => number {
  let [present, most] = [0, 0]
  deployments.subscribe((deployment, before, gone) => {
    present += growthOf(gone ? undefined : deployment, before)
    most = Math.max(most, present)
  })
  return () => 2 * most
}

/** Undefined for a cluster that is trusted: the manager's own, and a hub. */
export const Allowance = Context.Reference<Allowance | undefined>("cellgate/Allowance", {
  defaultValue: () => undefined,
})
