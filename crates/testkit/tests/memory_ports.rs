use testkit::memory::MemoryDatabase;
use testkit::suite;

suite!(counters, MemoryDatabase::default());
suite!(recount, MemoryDatabase::default());
