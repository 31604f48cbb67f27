(* Weak sets, ephemeron tables and Gc.finalise lose exactly the entries whose keys die. *)
module Key = struct
  type t = string

  let equal = String.equal
  let hash = Hashtbl.hash
end

module Set = Weak.Make (Key)
module Table = Ephemeron.K1.Make (Key)

let total = 6000
let key i = string_of_int i ^ String.make (i mod 90) 'k'
let set = Set.create 16
let table = Table.create 16
let finalised = ref 0

let add i =
  let key = key i in
  Set.add set key;
  Table.add table key (key, Pool.item (i * 7919));
  Gc.finalise_last (fun () -> incr finalised) key;
  key

let () =
  let pool = Pool.create 2000 and keys = Array.init total add in
  let keep_every step collect =
    Array.iteri (fun i _ -> if i mod step <> 0 then keys.(i) <- "") keys;
    Pool.churn pool 15_000;
    collect ();
    Table.clean table;
    Printf.printf "set %d, table %d, finalised %d\n" (Set.count set) (Table.length table)
      !finalised;
    Pool.require "only the live keys remain" (Set.count set = total / step);
    for n = 0 to (total / step) - 1 do
      let i = n * step in
      Pool.require "key shared" (Set.find set (key i) == keys.(i));
      Pool.require "data intact" (Table.find table keys.(i) = (key i, Pool.item (i * 7919)))
    done
  in
  keep_every 2 Gc.full_major;
  keep_every 6 Gc.compact;
  keep_every 30 Gc.full_major;
  Pool.report "pool" pool
