//! The steps of a takeback: record the intent and, once the root objects are gone, take the controller's fields.

use std::collections::BTreeMap;

use futures::future::join_all;
use serde_json::Value;

use super::{Address, fields};
use crate::cluster::Cluster;
use crate::engine::{self, Holding};
use crate::model::custody::{Custody, Phase};
use crate::model::record::{Entry, Record, Summary};
use crate::model::{AppId, Json, ObjectId, Problem, kinds, marks};
use crate::stack::Stack;
use crate::stack::export::Contents;

pub struct Takeback {
    pub custody: Custody,
    pub apps: Vec<AppId>,
    /// As they were read.
    pub records: Vec<Option<Record>>,
}

/// The apps that an object goes back to, each with its manifest if it still has one.
type Claimants<'a> = BTreeMap<usize, Option<&'a Value>>;

impl Takeback {
    /// `None` if none of the stack's apps is a controller's. Writes nothing.
    pub async fn prepare(cluster: &Cluster, stack: &Stack) -> Result<Option<Self>, Problem> {
        let (mut apps, mut found) = (Vec::new(), None);
        for listed in engine::list_apps(cluster, &stack.namespace).await? {
            let Summary { custody, provenance, .. } = listed.summary?;
            if custody.is_some() && provenance.stack.as_ref() == Some(&stack.name) {
                apps.push(listed.app);
                found = custody;
            }
        }
        let records = engine::records(cluster, &apps).await?;
        Ok(found.map(|custody| Self { custody: Custody { phase: Phase::TakingBack, ..custody }, apps, records }))
    }

    /// The custody as it stands, if the handover of every app is complete.
    pub fn settled(&self) -> Option<Custody> {
        let mut custodies = self.records.iter().flatten().filter_map(|record| record.summary.custody.as_ref());
        let is_settled = custodies.all(|custody| custody.phase == Phase::HandedOver);
        is_settled.then(|| Custody { phase: Phase::HandedOver, ..self.custody.clone() })
    }

    pub async fn begin(&self, holding: &mut Holding<'_>) -> Result<(), Problem> {
        for (app, mut record) in self.records.iter().cloned().map(Option::unwrap_or_default).enumerate() {
            record.summary.custody = Some(self.custody.clone());
            holding.save(app, &record).await?;
        }
        Ok(())
    }

    /// Takes the recorded objects, and those of `contents` that the controller has made since. Returns how many.
    pub async fn finish(&self, holding: &mut Holding<'_>, contents: Option<&Contents>) -> Result<usize, Problem> {
        let (cluster, controller) = (holding.cluster.clone(), self.custody.controller);
        let mut records: Vec<Record> = self.records.iter().cloned().map(Option::unwrap_or_default).collect();
        let objects = self.objects(&cluster, &records, contents).await?;
        let reclaiming = objects.values().map(async |(address, claimants)| {
            let id = &address.id;
            let is_ours = |(by, name): (_, &str)| by == controller && contents.is_some_and(|it| it.is_root_name(name));
            let is_theirs =
                |live: &Value| fields::is_managed(live, controller) && fields::tracker(live).is_none_or(is_ours);
            let is_borrowed = contents.is_some_and(|contents| contents.is_borrowed(id));
            // A record alone proves nothing: whoever can edit one must not gain others' objects by it.
            let rightful = |live: &Value| -> Vec<(usize, Option<&Value>)> {
                let is_free = !is_borrowed && (id.key() == kinds::NAMESPACE || marks::owners(live, id).is_empty());
                let is_due = |(app, manifest): &(usize, Option<&Value>)| {
                    marks::owners(live, id).contains(&self.apps[*app])
                        || (manifest.is_some() && is_free && is_theirs(live))
                };
                claimants.clone().into_iter().filter(is_due).collect()
            };
            let decide = |live: &Value| {
                let apps: Vec<_> = rightful(live).into_iter().map(|(app, body)| (&self.apps[app], body)).collect();
                fields::reclaim(live, id, &apps, controller)
                    .filter(|_| !apps.is_empty() || (is_borrowed && is_theirs(live)))
            };
            let manager = claimants.keys().next().map(|app| marks::manager(&self.apps[*app])).unwrap_or_default();
            let live = address.amend(&cluster, &manager, decide).await?;
            Ok::<_, Problem>(live.map(|live| (address, live.uid().to_owned(), rightful(&live))))
        });
        let mut taken = 0;
        for result in join_all(reclaiming).await {
            let Some((address, uid, apps)) = result? else { continue };
            taken += usize::from(!apps.is_empty());
            for (app, _) in apps {
                let version = address.resource.api.version.clone();
                let entry =
                    records[app].entries.entry(address.id.clone()).or_insert(Entry { version, ..Entry::default() });
                // What git applied is unknown, so the next plan asks the server about each object.
                (entry.uid, entry.declared, entry.owned) = (uid.clone(), String::new(), String::new());
            }
        }
        for (app, mut record) in records.into_iter().enumerate() {
            (record.summary.custody, record.summary.objects) = (None, record.entries.len());
            // No promotion may rest on a source that git may since have departed from.
            record.summary.provenance.source = None;
            holding.save(app, &record).await?;
        }
        Ok(taken)
    }

    async fn objects<'a>(
        &self,
        cluster: &Cluster,
        records: &[Record],
        contents: Option<&'a Contents>,
    ) -> Result<BTreeMap<ObjectId, (Address, Claimants<'a>)>, Problem> {
        let catalog = cluster.catalog().await?;
        let recorded = records.iter().enumerate().flat_map(|(app, record)| {
            record.entries.iter().map(move |(id, entry)| (app, id, entry.version.clone(), None))
        });
        let declared = contents.into_iter().flat_map(|contents| {
            contents.written().filter_map(|(_, object)| {
                let app = self.apps.iter().position(|app| *app == contents.apps[object.app].0)?;
                Some((app, &object.id, object.manifest.api().version, Some(&object.manifest.body)))
            })
        });
        let mut objects = BTreeMap::<_, (_, Claimants)>::new();
        for (app, id, version, manifest) in recorded.chain(declared) {
            match (Address::of(&catalog, id, &version), catalog.unavailable_in(&id.group)) {
                (Some(address), _) => {
                    objects.entry(address.id.clone()).or_insert((address, Claimants::new())).1.insert(app, manifest);
                }
                (None, Some(api)) => {
                    return Err(Problem::new(format!("cannot read {id}: the API {api} does not answer")));
                }
                (None, None) => {}
            }
        }
        Ok(objects)
    }
}
