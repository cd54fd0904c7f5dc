import { Effect, RcMap, Semaphore } from "effect"

/** Runs at most `permits` effects at a time for each key. A key that none is using takes no memory. */
export const makeKeyedSemaphore = Effect.fnUntraced(function* (permits: number) {
  const semaphores = yield* RcMap.make({ lookup: (_key: string) => Semaphore.make(permits) })
  return <A, E, R>(key: string, effect: Effect.Effect<A, E, R>) =>
    Effect.scoped(Effect.flatMap(RcMap.get(semaphores, key), (semaphore) => semaphore.withPermit(effect)))
})
