/** Follows the hub's Clusters, and keeps one for each city. */
import { Label } from "../../../domain/api/keys.ts"
import { sameJson } from "../../../domain/canonical_json.ts"
import { candidatesByCity, chooseMember, hubCity, type Member } from "../../../domain/karmada/clusters.ts"
import type { Hub } from "./hub.ts"

export interface Members {
  serving(city: string): Member | undefined
  /** By city, as the hub spells it. */
  all(): ReadonlyMap<string, Member | undefined>
  /** Chooses again, and gives the cities whose choice, or its state, has changed. */
  refresh(): ReadonlyArray<string>
}

export function makeMembers({ clusters, policies, tenancy }: Hub): Members {
  // The policies are the record of the choice, so it survives a restart.
  const pinning = policies.index(({ metadata: { labels }, spec }) =>
    labels?.[Label.installation] === tenancy.installation
      ? (spec.placement?.clusterAffinity?.clusterNames ?? []).map((name) => `${labels[Label.topologyCity]}/${name}`)
      : [],
  )
  let chosen = new Map<string, Member | undefined>()

  return {
    serving: (city) => chosen.get(hubCity(city)),
    all: () => chosen,
    refresh: () => {
      const before = chosen
      chosen = new Map()
      for (const [city, candidates] of candidatesByCity(clusters.all())) {
        chosen.set(
          city,
          chooseMember(candidates, ({ name }) => pinning(`${city}/${name}`).length > 0),
        )
      }
      const cities = new Set([...before.keys(), ...chosen.keys()])
      return [...cities].filter((city) => !sameJson(before.get(city), chosen.get(city)))
    },
  }
}
