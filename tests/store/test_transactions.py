import pytest

from recon.store import Store, batches, claim


def test_transactions_in_a_row_share_nothing_but_the_connection(shipper):
    with Store.open(shipper.workspace) as store, store.fenced(0).in_a_row() as ours:
        with pytest.raises(ZeroDivisionError), ours.writing() as db:
            batches.begin(db, f"lost at place {claim.next_place(db)}").turns = 1 / 0
        with ours.writing() as db:
            kept = batches.begin(db, f"kept at place {claim.next_place(db)}")
        with store.writing() as db:
            [batch] = batches.every(db)
            batch.turns = 7
        with ours.writing() as db:
            assert (batch.id, batches.get(db, kept.id).turns) == ("kept at place 1", 7)

        with store.writing() as db:
            claim.take(db)
        with pytest.raises(claim.ClaimLost), ours.writing():
            pass
