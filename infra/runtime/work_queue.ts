/** The one place where a reconcile's outcome becomes scheduling, and so where conflicts are retried. */
import { Cause, Clock, Duration, Effect, Exit, FiberMap, FiberSet, Option, type Scope, Semaphore } from "effect"
import type { NamespacedKey } from "../../domain/kube/meta.ts"
import { observeQueue, type Subject } from "../../telemetry/mod.ts"
import { backoffMillis } from "./backoff.ts"
import { makeThrottler, type StatusThrottle } from "./status_throttle.ts"
import { Timings } from "./timings.ts"

const RACES = new Set(["Conflict", "NotFound"])
const QUIET_RACES = 8
/**
 * A name that comes and goes leaves its key behind, and a destination can keep its workers waiting. So once this many
 * keys wait for one, a namespace that has more than its share gets no more, and is scanned again instead (G9).
 */
const MOST_WAITING = 20_000
const OWN_SHARE = 100
/**
 * All queues share one thread. Only so many passes from backlogs start in one iteration of its event loop, since each
 * step of another tenant's change waits for a whole iteration (G9).
 */
const backlogStarts = Semaphore.makeUnsafe(4)

export interface WorkKey extends NamespacedKey {
  readonly kind?: string
  /** Each destination has its own workers, so that one that hangs delays only itself (G9). */
  readonly destination?: string
  /** @deprecated Use `destination`. */
  readonly lane?: string
}

/** Nothing, or the time at which to look again even if nothing changes. */
export type Outcome = void | { readonly requeueAt: number }

export const requeueAfter = (delay: Duration.Duration): Effect.Effect<{ readonly requeueAt: number }> =>
  Effect.map(Clock.currentTimeMillis, (now) => ({ requeueAt: now + Duration.toMillis(delay) }))

export interface WorkQueue<K> {
  /** Asks for a reconcile. Requests for one key merge, and one key never runs twice at once. */
  readonly add: (key: K) => void
}

interface Tenant<K> {
  readonly waiting: Map<string, K>
  running: number
  /** A key was dropped, so a scan is due when none waits. */
  overflowed?: boolean
  /** How many the last scan gave. They are of things that exist, and come on top of its share. */
  scanned?: number
}

/** The workers of one destination, or those of the manager's own cluster. */
interface Pool<K> {
  /** The next to be served comes first. */
  readonly roundRobin: Set<Tenant<K>>
  readonly tenants: Map<string, Tenant<K>>
  running: number
  waiting: number
}

const poolOf = ({ destination, lane }: WorkKey): string => destination ?? lane ?? ""

const idOf = (key: WorkKey): string => `${poolOf(key)}/${key.namespace}/${key.kind ?? ""}/${key.name}`

export const makeWorkQueue = Effect.fnUntraced(function* <K extends WorkKey, R>(options: {
  readonly name: string
  /** For each destination. */
  readonly workers: number
  /** The object that a key stands for, whose trace its reconciles join. */
  readonly subject?: (key: K) => Subject | undefined
  /** Offers every key that a restart would ask for. Without it no key is ever dropped. */
  readonly scan?: (offer: (key: K) => void) => void
  readonly reconcile: (
    key: K,
    throttle: StatusThrottle,
  ) => Effect.Effect<Outcome, { readonly _tag: string; readonly message: string }, R>
}): Effect.fn.Return<WorkQueue<K>, never, R | Scope.Scope> {
  const { workers } = options
  const { firstRetry, firstRetryAfterConflict, longestRetry } = yield* Timings
  // Some workers stay free for others while one namespace's requests are slow.
  const workersPerTenant = Math.ceil((workers * 3) / 4)
  const pools = new Map<string, Pool<K>>()
  /** Keys being reconciled, and whether each was asked for again meanwhile. */
  const running = new Map<string, boolean>()
  const failures = new Map<string, number>()
  const fork = yield* FiberSet.makeRuntime<R>()
  const timers = yield* FiberMap.make<string>()
  const observer = yield* observeQueue(options)
  const throttler = yield* makeThrottler({ ...options, add })

  function add(key: K): void {
    const pool = options.scan && poolOf(key) !== "" ? pools.get(poolOf(key)) : undefined
    const tenant = pool?.tenants.get(key.namespace)
    const isFull = pool && tenant && pool.waiting >= MOST_WAITING && !tenant.waiting.has(idOf(key))
    if (isFull && tenant.waiting.size >= OWN_SHARE + (tenant.scanned ?? 0)) tenant.overflowed = true
    // If the scan does not give it again, no pass would ever clear its count.
    if (tenant?.overflowed) failures.delete(idOf(key))
    else enqueue(key)
  }

  function enqueue(key: K): void {
    const id = idOf(key)
    if (running.has(id)) return void running.set(id, true)
    const pool = pools.get(poolOf(key)) ?? { roundRobin: new Set(), tenants: new Map(), running: 0, waiting: 0 }
    const tenant = pool.tenants.get(key.namespace) ?? { waiting: new Map(), running: 0 }
    pools.set(poolOf(key), pool)
    pool.tenants.set(key.namespace, tenant)
    pool.roundRobin.add(tenant)
    if (!tenant.waiting.has(id)) pool.waiting++
    tenant.waiting.set(id, key)
    observer.queued(id)
    dispatch(pool)
  }

  function dispatch(pool: Pool<K>): void {
    while (pool.running < workers) {
      const tenant = pool.roundRobin.values().find((candidate) => candidate.running < workersPerTenant)
      const next = tenant?.waiting.entries().next().value
      if (!tenant || !next) return
      const [id, key] = next
      tenant.waiting.delete(id)
      pool.roundRobin.delete(tenant)
      if (tenant.waiting.size > 0) pool.roundRobin.add(tenant)
      pool.waiting--
      pool.running++
      tenant.running++
      running.set(id, false)
      fork(Effect.map(work(id, key, tenant.waiting.size > 0), (acted) => finish(id, key, pool, tenant, acted)))
    }
  }

  /** With the keys that have no destination, since their passes may ask for those that have. */
  function scanAgain(like: K, tenant: Tenant<K>): void {
    tenant.overflowed = false
    options.scan?.((key) => {
      if (key.namespace === like.namespace && [poolOf(like), ""].includes(poolOf(key))) enqueue(key)
    })
    tenant.scanned = tenant.waiting.size
  }

  function finish(id: string, key: K, pool: Pool<K>, tenant: Tenant<K>, acted: boolean): void {
    const askedAgain = running.get(id)
    running.delete(id)
    pool.running--
    tenant.running--
    if (tenant.waiting.size === 0) throttler.drained(key.namespace, tenant)
    // A destination is another cluster, which reports take nothing from, and which may be slow (G9).
    else if (acted && poolOf(key) === "") throttler.moved(key.namespace, tenant)
    if (askedAgain) add(key)
    if (tenant.overflowed && tenant.waiting.size === 0) scanAgain(key, tenant)
    if (tenant.running === 0 && tenant.waiting.size === 0) pool.tenants.delete(key.namespace)
    if (pool.tenants.size === 0) pools.delete(poolOf(key))
    dispatch(pool)
  }

  const delayAfter = Effect.fnUntraced(function* (
    id: string,
    exit: Exit.Exit<Outcome, { _tag: string; message: string }>,
  ) {
    if (Exit.isSuccess(exit)) {
      failures.delete(id)
      return exit.value ? exit.value.requeueAt - (yield* Clock.currentTimeMillis) : undefined
    }
    const earlier = failures.get(id) ?? 0
    failures.set(id, earlier + 1)
    const error = Option.getOrUndefined(Cause.findErrorOption(exit.cause))
    const race = error !== undefined && RACES.has(error._tag)
    // Shutdown may end a fiber that the pass waits for before it ends the pass.
    const quiet = (race || Cause.hasInterruptsOnly(exit.cause)) && earlier < QUIET_RACES
    const level = quiet ? "Debug" : error ? "Warn" : "Error"
    yield* Effect.logWithLevel(level)(error?.message ?? Cause.pretty(exit.cause))
    return yield* backoffMillis(race ? firstRetryAfterConflict : firstRetry, longestRetry, earlier)
  })

  const work = Effect.fnUntraced(
    function* (id: string, key: K, fromBacklog: boolean) {
      // Leaves the caller's stack, and lets a run of events for this key merge into one pass.
      yield* fromBacklog ? backlogStarts.withPermit(Effect.yieldNow) : Effect.yieldNow
      running.set(id, false)
      const throttle = throttler.begin(id, key)
      const reconcile = Effect.suspend(() => options.reconcile(key, throttle))
      const pass = { id, key, failures: failures.get(id) ?? 0 }
      let acted = false
      const delay = yield* observer.pass(pass, reconcile, (exit, wrote) => {
        acted = wrote && Exit.isSuccess(exit) && !throttle.reports()
        throttle.end(Exit.isSuccess(exit))
        return delayAfter(id, exit)
      })
      const later = Effect.map(Effect.sleep(Math.max(delay ?? 0, 1)), () => add(key))
      yield* delay === undefined ? FiberMap.remove(timers, id) : FiberMap.run(timers, id, later)
      return acted
    },
    (effect, _id, { namespace, name, kind, lane, destination = lane }) =>
      Effect.annotateLogs(effect, { controller: options.name, namespace, name, kind, destination }),
  )

  return { add }
})
