(* Obj.truncate splits a block behind the allocator's back; the tail may be a lone header. *)
let truncate block size = (Obj.truncate [@alert "-deprecated"]) (Obj.repr block) size

(* 4.13's own marker can crash on a block that shrinks in the middle of a cycle. *)
let phases =
  if String.starts_with ~prefix:"4.13." Sys.ocaml_version then [ Probe.Idle ] else Probe.phases

let size i = 4 + (i mod 300)
let cut i = match i mod 4 with 3 -> size i - 1 | n -> n + 1

let () =
  let pool = Pool.create 2000 in
  let truncate_in phase =
    let blocks = Array.init 1200 (fun i -> Array.make (size i) (string_of_int i)) in
    Probe.enter phase;
    for i = 0 to Array.length blocks - 1 do
      truncate blocks.(i) (size i - cut i)
    done;
    let check i block =
      Pool.require "head intact"
        (block = [||] || block = Array.make (size i - cut i) (string_of_int i))
    in
    List.iter
      (fun collect ->
        Pool.audit ();
        collect ();
        Pool.churn pool 3000;
        Array.iteri check blocks;
        Array.iteri (fun i _ -> if Random.int 3 = 0 then blocks.(i) <- [||]) blocks)
      [ Gc.major; Gc.full_major; Gc.compact ];
    Pool.report (Probe.name phase) pool
  in
  List.iter truncate_in phases
