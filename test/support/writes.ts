/** Counts writes as the API server does, so one that changes nothing, or fails, counts too. */
import { expect } from "vitest"
import type { Api } from "./api.ts"
import { OUTLASTING_SECONDS } from "./timings.ts"
import { consistently, eventually } from "./wait.ts"

export type Writes = Record<string, number>

/** By verb and resource, such as `PATCH secrets`. Leases are left out. */
export async function writesOn(api: Api): Promise<Writes> {
  const writes: Writes = {}
  const metrics: string = await api.request("GET", "/metrics")
  for (const [, labels, count] of metrics.matchAll(/^apiserver_request_total\{(.*)\} (\S+)$/gm)) {
    const [verb, resource] = ["verb", "resource"].map((name) => new RegExp(`\\b${name}="(.*?)"`).exec(labels!)![1]!)
    if (!/^(POST|PUT|PATCH|APPLY|DELETE)/.test(verb!) || resource === "leases") continue
    writes[`${verb} ${resource}`] = (writes[`${verb} ${resource}`] ?? 0) + Number(count)
  }
  return writes
}

/** Waits until the clusters are quiet. The result gives each one's writes since then. */
export async function countWrites(...apis: Api[]): Promise<() => Promise<Writes[]>> {
  return eventually(async () => {
    const before = await Promise.all(apis.map(writesOn))
    for (const writes of before) expect(writes).not.toEqual({})
    const since = async () =>
      (await Promise.all(apis.map(writesOn))).map((now, index) => {
        const added = Object.entries(now).map(([key, count]) => [key, count - (before[index]![key] ?? 0)])
        return Object.fromEntries(added.filter(([, count]) => count !== 0))
      })
    await consistently(async () => expect(await since()).toEqual(apis.map(() => ({}))), OUTLASTING_SECONDS, 1700)
    return since
  })
}
