/** Stops the clock from outside: it only watches the clusters. */
import { Effect } from "effect"
import type { NamespacedKey, Resource } from "../domain/kube/meta.ts"
import { keyOf } from "../domain/kube/meta.ts"
import { type ClusterClient, makeStore } from "../infra/mod.ts"
import { Arrival } from "./work.ts"

export interface Watcher {
  /** Gives the time at which the object was first seen to pass the test. Ask before the write that causes it. */
  readonly seen: (key: NamespacedKey, test?: (object: Arrival) => boolean) => Promise<number>
  readonly allIn: (namespace: string) => ReadonlyArray<Arrival>
}

export const makeWatcher = Effect.fnUntraced(function* (client: ClusterClient["Service"], resource: Resource<unknown>) {
  const store = yield* makeStore(client, { ...resource, schema: Arrival })
  const waiting = new Map<string, (object: Arrival) => void>()
  store.subscribe((object, _before, gone) => gone || waiting.get(keyOf(object.metadata))?.(object))
  yield* store.synced
  const watcher: Watcher = {
    allIn: store.index(({ metadata }) => [metadata.namespace]),
    seen: (key, test = () => true) =>
      new Promise((resolve) =>
        waiting.set(keyOf(key), (object) => {
          if (!test(object)) return
          waiting.delete(keyOf(key))
          resolve(performance.now())
        }),
      ),
  }
  return watcher
})
