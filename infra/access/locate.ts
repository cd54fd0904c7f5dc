/** Finds a deployment's Pods on its cell. Nothing is cached, so any replica can answer, and nothing waits for delivery. */
import { Effect } from "effect"
import type { Contents } from "../../domain/access/api.ts"
import { contentsOf, isTenants } from "../../domain/access/contents.ts"
import { Instances } from "../../domain/api/instance.ts"
import { type WorkloadDeployment, WorkloadDeployments } from "../../domain/api/workload_deployment.ts"
import { cellOf, describeCell, type FleetCell, noCellFor } from "../../domain/fleet/fleet.ts"
import { Namespaces } from "../../domain/kube/core.ts"
import { keyOf, type NamespacedKey, type Resource } from "../../domain/kube/meta.ts"
import { POD_MAKERS } from "../../domain/manifests/cell/pods.ts"
import { NamespaceRecords, recordName, tenantIn } from "../../domain/namespaces/naming.ts"
import { isForManifests, isProjectDeployment } from "../../domain/placement/deployment.ts"
import { Cities } from "../cities.ts"
import { ClusterClient } from "../cluster/client.ts"
import type { ClusterError } from "../cluster/errors.ts"
import { makeClusterClient } from "../cluster/http_client.ts"
import type { Kubeconfig } from "../cluster/kubeconfig.ts"
import { listAll } from "../cluster/list_all.ts"
import type { BadInput } from "../documents.ts"
import { clusterIdOf } from "../federation/tenancy.ts"
import { Timings } from "../runtime/timings.ts"
import { Settings } from "../settings.ts"
import { makeKeyedSemaphore } from "../runtime/keyed_semaphore.ts"
import { makeShared } from "./lookups.ts"
import { type AccessRefused, cellIsDown, notOptedIn, refused } from "./refusal.ts"

/** How a mode reaches its cells. In single mode that is the project's own kubeconfig. */
export type WayIn =
  | { readonly own: Kubeconfig }
  | {
      readonly toCell: (cell: FleetCell) => Effect.Effect<Kubeconfig, BadInput | ClusterError, ClusterClient | Settings>
    }

export interface Located {
  readonly config: Kubeconfig
  /** On the cell. */
  readonly namespace: string
  /** To follow "the". */
  readonly cell: string
  readonly contents: Contents
}

/** For one namespace on one cell, so that a cell which hangs keeps no other waiting. */
const LOOKUPS_AT_ONCE = 4

const NOTHING: Contents = { objects: [], pods: [] }

const readContents = Effect.fnUntraced(function* (client: ClusterClient["Service"], deployment: WorkloadDeployment) {
  const { namespace } = deployment.metadata
  const list = <A>(resource: Resource<A>, wanted = true) =>
    wanted ? listAll(client, resource, { namespace }) : Effect.succeed([])
  const applies = isForManifests(deployment)
  // Pods first, so that the owner of each is in the later lists.
  const pods = yield* list(POD_MAKERS.pods)
  const [replicaSets, jobs] = [yield* list(POD_MAKERS.replicaSets, applies), yield* list(POD_MAKERS.jobs, applies)]
  return contentsOf(deployment, yield* list(Instances, !applies), { pods, replicaSets, jobs, revisions: [] })
})

export const makeLocator = Effect.fnUntraced(function* (way: WayIn) {
  const [project, cities, settings] = [yield* ClusterClient, yield* Cities, yield* Settings]
  const { accessLookup } = yield* Timings
  const shared = yield* makeShared<Located, AccessRefused>()
  const inTurn = yield* makeKeyedSemaphore(LOOKUPS_AT_ONCE)
  let installation: string | undefined

  const tenantOf = Effect.fnUntraced(function* (name: string) {
    const own = (installation ??= yield* clusterIdOf(project))
    const namespace = yield* project.get(Namespaces, { name })
    if (!namespace) return yield* refused(404, `Namespace "${name}" does not exist`)
    const record = yield* project.get(NamespaceRecords, {
      namespace: settings.namespace,
      name: recordName(namespace.metadata.uid),
    })
    return {
      installation: own,
      tenant: tenantIn(namespace, record?.data.installation === own ? record.data.name : undefined),
    }
  })

  const onCell = <A, R>(turn: string, cell: string, reading: Effect.Effect<A, BadInput | ClusterError, R>) =>
    inTurn(turn, reading).pipe(
      Effect.timeout(accessLookup),
      Effect.tapError(({ message }) => Effect.logInfo(`Cannot reach Pods on the ${cell}: ${message}`)),
      Effect.mapError((error) =>
        error._tag === "Denied" && error.message.includes("forbidden") ? notOptedIn(cell) : cellIsDown(cell),
      ),
    )

  const locate = Effect.fnUntraced(
    function* (key: NamespacedKey): Effect.fn.Return<Located, AccessRefused | ClusterError, ClusterClient | Settings> {
      const deployment = yield* project.get(WorkloadDeployments, key)
      if (!deployment || !isProjectDeployment(deployment))
        return yield* refused(404, `WorkloadDeployment "${key.name}" does not exist in namespace "${key.namespace}"`)
      const cell = describeCell(deployment)
      if ("own" in way)
        return {
          config: way.own,
          namespace: key.namespace,
          cell,
          contents: yield* onCell(key.namespace, cell, readContents(project, deployment)),
        }

      const fleet = cities.fleet?.()
      if (!fleet) return yield* refused(502, "The manager has yet to read the Cells: try again")
      const bound = cellOf(fleet, deployment)
      if (!bound) return yield* refused(409, noCellFor(fleet, deployment))
      const { tenant, installation: own } = yield* tenantOf(key.namespace)
      const reading = Effect.gen(function* () {
        const config = yield* way.toCell(bound)
        const client = yield* makeClusterClient(Effect.succeed(config))
        const namespace = yield* client.get(Namespaces, { name: tenant.name })
        const delivered = yield* client.get(WorkloadDeployments, { namespace: tenant.name, name: key.name })
        const isOwn = namespace && delivered && isTenants(own, tenant, namespace, delivered)
        return {
          config,
          namespace: tenant.name,
          cell,
          contents: isOwn ? yield* readContents(client, delivered) : NOTHING,
        }
      })
      return yield* onCell(`${key.namespace}/${bound.name}`, cell, Effect.scoped(reading))
    },
    Effect.catch((error) =>
      error._tag === "AccessRefused"
        ? Effect.fail(error)
        : Effect.andThen(
            Effect.logWarning(error.message),
            refused(500, "The manager cannot read the project: see its log"),
          ),
    ),
  )

  return (key: NamespacedKey) => shared(keyOf(key), locate(key))
})
