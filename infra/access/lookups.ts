/** A lookup lists all of a namespace's Pods, and a tenant may ask for hundreds at once. This bounds their cost (G9). */
import { Deferred, Effect } from "effect"

/** Callers with one id share a lookup. None joins one that has begun, whose answer may be from before it asked. */
export const makeShared = Effect.fnUntraced(function* <A, E>() {
  const scope = yield* Effect.scope
  const lanes = new Map<string, { next: Deferred.Deferred<A, E> | undefined }>()

  return Effect.fnUntraced(function* <R>(id: string, lookup: Effect.Effect<A, E, R>) {
    const running = lanes.get(id)
    const lane = running ?? { next: undefined }
    const answer = (lane.next ??= Deferred.makeUnsafe<A, E>())
    const serve = Effect.gen(function* () {
      for (let due = lane.next; due; due = lane.next) {
        lane.next = undefined
        yield* Deferred.into(lookup, due)
      }
      lanes.delete(id)
    })
    if (!running) {
      lanes.set(id, lane)
      // Not the caller's child, since others may wait for it when that one has hung up.
      yield* Effect.forkIn(serve, scope)
    }
    return yield* Effect.interruptible(Deferred.await(answer))
  }, Effect.uninterruptible)
})
