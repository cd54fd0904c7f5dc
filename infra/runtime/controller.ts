/** How a controller is put together: what it is for, what it owns, what else it watches, and its reconcile. */
import { Duration, Effect, FiberSet, Random, type Scope } from "effect"
import { controllerOf, type NamespacedKey, type ObjectMeta, type Resource } from "../../domain/kube/meta.ts"
import type { Subject } from "../../telemetry/mod.ts"
import type { CacheView } from "../cluster/cache.ts"
import type { StatusThrottle } from "./status_throttle.ts"
import { Timings } from "./timings.ts"
import { makeWorkQueue, type Outcome, type WorkKey, type WorkQueue } from "./work_queue.ts"

/** What a change concerns. Gaps are passed over, so that a look-up may come up empty. */
type Concerned<T> = Iterable<T | undefined> | undefined

type OnChange<A, Result> = (object: A, before: A | undefined, gone: boolean) => Result

/** Tells of changes that are not objects in a store, as the `SourceReader` and the `Federator` do. */
export interface EventSource<E> {
  subscribe(listener: (event: E) => void): void
  /** An event for each thing that there is, as if it had just appeared. */
  contents?(): Iterable<E>
}

/** What a reconcile gets beside its key. */
export interface ReconcileContext<State = unknown> {
  readonly throttle: StatusThrottle
  /** For what only spares work: it starts empty, and is lost with its object or the process. */
  readonly state: Partial<State>
}

type Reconciled<R> = Effect.Effect<Outcome, { readonly _tag: string; readonly message: string }, R>

type Wake<T> = (concerned: () => Concerned<T>) => void

interface Watch<T> {
  start(wake: Wake<T>): void
  resync(wake: Wake<T>): void
}

interface Options<K> {
  /** In logs, metrics and traces. */
  readonly name: string
  /** For each destination. */
  readonly workers: number
  /** The object whose trace a key's passes join. */
  readonly subject?: (key: K) => Subject | undefined
}

/** `Target` is what its watches give, from which it takes a key. */
abstract class Builder<K extends WorkKey, Target> {
  readonly #options: Options<K>
  readonly #watches: Array<Watch<Target>> = []

  constructor(options: Options<K>) {
    this.#options = options
  }

  protected abstract keyFor(target: Target): K

  /** Reconciles what `concerns` gives for each object that there is, and then for each change. */
  watches<A>(store: CacheView<A>, concerns: OnChange<A, Concerned<Target>>): this {
    this.#watches.push({
      start: (wake) => store.subscribe((object, before, gone) => wake(() => concerns(object, before, gone))),
      resync: (wake) => store.all().forEach((object) => wake(() => concerns(object, undefined, false))),
    })
    return this
  }

  watchesEvents<E>(source: EventSource<E>, concerns: (event: E) => Concerned<Target>): this {
    this.#watches.push({
      start: (wake) => source.subscribe((event) => wake(() => concerns(event))),
      resync: (wake) => [...(source.contents?.() ?? [])].forEach((event) => wake(() => concerns(event))),
    })
    return this
  }

  protected start<R>(
    reconcile: (key: K, throttle: StatusThrottle) => Reconciled<R>,
  ): Effect.Effect<WorkQueue<K>, never, R | Scope.Scope> {
    return Effect.gen({ self: this }, function* () {
      const fork = yield* FiberSet.makeRuntime()

      // One store serves many controllers. A throw here would keep the change from the others, and break the watch.
      const waking =
        (add: (key: K) => void): Wake<Target> =>
        (concerned) => {
          try {
            for (const target of concerned() ?? []) if (target !== undefined) add(this.keyFor(target))
          } catch (defect) {
            const logged = Effect.logError("Cannot tell what a change concerns", defect)
            fork(Effect.annotateLogs(logged, { controller: this.#options.name }))
          }
        }
      const scan = (add: (key: K) => void): void => this.#watches.forEach((watch) => watch.resync(waking(add)))
      const queue = yield* makeWorkQueue({ ...this.#options, reconcile, scan })
      for (const watch of this.#watches) watch.start(waking(queue.add))

      // A resync asks for what a restart would, and so writes nothing unless a wake-up was missed (G8).
      const { resync } = yield* Timings
      yield* Random.nextBetween(1, 1.1).pipe(
        Effect.flatMap((jitter) => Effect.sleep(Duration.toMillis(resync) * jitter)),
        Effect.map(() => scan(queue.add)),
        Effect.forever,
        Effect.forkScoped,
      )
      return queue
    })
  }
}

class KeyedBuilder<K extends WorkKey> extends Builder<K, K> {
  protected keyFor(key: K): K {
    return key
  }

  /** Starts the watches and workers, which run until the scope closes. */
  run<R>(
    reconcile: (key: K, pass: Pick<ReconcileContext, "throttle">) => Reconciled<R>,
  ): Effect.Effect<WorkQueue<K>, never, R | Scope.Scope> {
    return this.start((key, throttle) => reconcile(key, { throttle }))
  }
}

type Owned = { readonly metadata: ObjectMeta }

export interface ObjectController<State> extends WorkQueue<NamespacedKey> {
  readonly stateOf: (key: NamespacedKey) => Partial<State> | undefined
}

class ObjectBuilder<A extends Owned> extends Builder<NamespacedKey, NamespacedKey | Owned> {
  readonly #kind: string
  readonly #store: CacheView<A>

  constructor({ kind }: Resource<A>, store: CacheView<A>, options: Options<NamespacedKey>) {
    super(options)
    this.#kind = kind
    this.#store = store
  }

  protected keyFor(target: NamespacedKey | Owned): NamespacedKey {
    const { namespace, name } = "metadata" in target ? target.metadata : target
    return { namespace, name }
  }

  /** Reconciles the controlling owner of each object there that changes, and the one that it had before. */
  owns<B extends Owned>(store: CacheView<B>): this {
    const ownerOf = (object: B | undefined): NamespacedKey | undefined => {
      const owner = object && controllerOf(object, this.#kind)
      return owner && { namespace: object.metadata.namespace, name: owner.name }
    }
    return this.watches(store, (object, before) => [ownerOf(object), ownerOf(before)])
  }

  /** Starts the watches and workers, which run until the scope closes. */
  run<State, R>(
    reconcile: (key: NamespacedKey, pass: ReconcileContext<State>) => Reconciled<R>,
  ): Effect.Effect<ObjectController<State>, never, R | Scope.Scope> {
    return Effect.suspend(() => {
      const byUid = new Map<string | undefined, Partial<State>>()
      const uidOf = (key: NamespacedKey) => this.#store.get(key)?.metadata.uid
      this.#store.subscribe(({ metadata }, before, gone) => {
        if (before && (gone || before.metadata.uid !== metadata.uid)) byUid.delete(before.metadata.uid)
      })
      const withState = (key: NamespacedKey, throttle: StatusThrottle) => {
        const uid = uidOf(key)
        const state = byUid.get(uid) ?? {}
        if (uid !== undefined) byUid.set(uid, state)
        return reconcile(key, { throttle, state })
      }
      return Effect.map(this.start(withState), ({ add }) => ({
        add,
        stateOf: (key: NamespacedKey) => byUid.get(uidOf(key)),
      }))
    })
  }
}

/** A controller with a key for each object of one kind. `when` picks the changes that count; by default all do. */
export function controllerFor<A extends Owned>(
  resource: Resource<A>,
  store: CacheView<A>,
  { when = () => true, ...options }: Options<NamespacedKey> & { readonly when?: OnChange<A, boolean> },
): ObjectBuilder<A> {
  return new ObjectBuilder(resource, store, options).watches(store, (object, before, gone) =>
    when(object, before, gone) ? [object] : undefined,
  )
}

/**
 * A controller whose keys are not the objects of one kind, such as a source on a destination. A queue that overflows
 * drops keys that have a destination, so its watches must give those again at a resync, as after a restart.
 */
export const keyedController = <K extends WorkKey>(options: Options<K>): KeyedBuilder<K> => new KeyedBuilder(options)
