/** The two timed operations, the same for whatever carries them out: Cellgate, the floor or Karmada. */
import { Effect } from "effect"
import { ConfigMaps, Secrets } from "../domain/kube/core.ts"
import type { ClusterClient, ClusterError } from "../infra/mod.ts"
import type { Watcher } from "./watcher.ts"
import { type Arrival, configData, deploymentName, secretData } from "./work.ts"

/** Users who write at once. With more, the last would wait for a connection until its request timed out. */
const WRITERS = 100

/** Milliseconds from the first write. Only Cellgate has Pods. */
export interface Timing {
  readonly delivered: number
  readonly pods?: number
  readonly ready?: number
}

export interface Side {
  /** `onDelivered` runs once the clock has stopped, and before the Pods are waited for. */
  deliver(names: ReadonlyArray<string>, onDelivered?: Effect.Effect<void>): Effect.Effect<Timing, ClusterError>
  rotate(name: string): Effect.Effect<Timing, ClusterError>
}

/** A watcher for each city. */
export type OnCells = ReadonlyArray<Watcher>

export const isReady = ({ status }: Arrival): boolean =>
  status?.conditions?.some((c) => c.type === "Ready" && c.status === "True") ?? false

export const lastOf = (arrivals: ReadonlyArray<Promise<number>>, start: number) =>
  Effect.promise(async () => Math.max(...(await Promise.all(arrivals))) - start)

/** For a side that has no Workload: its user writes each city's deployment. */
export const inEachCity =
  (cities: ReadonlyArray<string>, create: (name: string, city: string) => Effect.Effect<unknown, ClusterError>) =>
  (name: string) =>
    Effect.forEach(cities, (city) => create(name, city), { concurrency: "unbounded" })

export function makeSide(options: {
  readonly user: ClusterClient["Service"]
  readonly namespace: string
  readonly cellNamespace: string
  readonly cities: ReadonlyArray<string>
  readonly configMaps: OnCells
  readonly secrets: OnCells
  readonly deployments: OnCells
  readonly running?: { readonly pods: OnCells; readonly workloads: Watcher }
  /** Writes what stands for one Workload, once its sources are there. */
  readonly declare: (name: string) => Effect.Effect<unknown, ClusterError>
}): Side {
  const { user, namespace, cellNamespace, configMaps, secrets, deployments, running } = options
  const everywhere = (watchers: OnCells, nameIn: (city: string) => string, test?: (object: Arrival) => boolean) =>
    watchers.map(({ seen }, index) =>
      seen({ namespace: cellNamespace, name: nameIn(options.cities[index] ?? "") }, test),
    )
  const write = Effect.fnUntraced(function* (name: string) {
    yield* user.create(ConfigMaps, { metadata: { namespace, name }, data: configData() })
    yield* user.create(Secrets, { metadata: { namespace, name }, data: secretData() })
    yield* options.declare(name)
  })
  return {
    deliver: Effect.fnUntraced(function* (names, onDelivered = Effect.void) {
      const arrivals = names.flatMap((name) => [
        ...everywhere(configMaps, () => name),
        ...everywhere(secrets, () => name),
        ...everywhere(deployments, (city) => deploymentName(name, city)),
      ])
      const later = running && {
        pods: names.flatMap((name) => everywhere(running.pods, (city) => `${deploymentName(name, city)}-0`)),
        ready: names.map((name) => running.workloads.seen({ namespace, name }, isReady)),
      }
      const start = performance.now()
      yield* Effect.forEach(names, write, { concurrency: WRITERS })
      const delivered = yield* lastOf(arrivals, start)
      yield* onDelivered
      if (!later) return { delivered }
      return { delivered, pods: yield* lastOf(later.pods, start), ready: yield* lastOf(later.ready, start) }
    }),
    rotate: Effect.fnUntraced(function* (name) {
      const data = secretData()
      const arrivals = everywhere(
        secrets,
        () => name,
        (copy) => copy.data?.["value"] === data["value"],
      )
      const start = performance.now()
      yield* user.patch(Secrets, { namespace, name }, { data })
      return { delivered: yield* lastOf(arrivals, start) }
    }),
  }
}
