<alloy builddate="2021-11-03">
<instance bitwidth="3" maxseq="2" mintrace="1" maxtrace="4" command="Run go for 2" filename="C:\work\lamp.als" tracelength="2" backloop="1">
<sig label="Int" ID="1" parentID="2" builtin="yes"></sig>
<sig label="String" ID="3" parentID="2" builtin="yes"> <atom label="&quot;hall&quot;"/> </sig>
<sig label="this/Spot" ID="4" parentID="5" one="yes"> <atom label="Spot$0"/> </sig>
<sig label="this/Lamp" ID="5" parentID="2"> <atom label="Lamp$7"/> </sig>
<field label="watts" ID="6" parentID="5" var="yes">
  <tuple> <atom label="Spot$0"/> <atom label="-1"/> </tuple> <types> <type ID="5"/> <type ID="1"/> </types>
</field>
<sig label="univ" ID="2" builtin="yes" var="yes"></sig>
<sig label="this/Lit" ID="7" var="yes"> <type ID="5"/> </sig>
</instance>
<instance bitwidth="3" maxseq="2" mintrace="1" maxtrace="4" command="Run go for 2" filename="C:\work\lamp.als" tracelength="2" backloop="1">
<sig label="Int" ID="1" parentID="2" builtin="yes"></sig>
<sig label="String" ID="3" parentID="2" builtin="yes"> <atom label="&quot;hall&quot;"/> </sig>
<sig label="this/Spot" ID="4" parentID="5" one="yes"> <atom label="Spot$0"/> </sig>
<sig label="this/Lamp" ID="5" parentID="2"> <atom label="Lamp$7"/> </sig>
<field label="watts" ID="6" parentID="5" var="yes">
  <tuple> <atom label="Lamp$7"/> <atom label="3"/> </tuple> <types> <type ID="5"/> <type ID="1"/> </types>
</field>
<sig label="univ" ID="2" builtin="yes" var="yes"></sig>
<sig label="this/Lit" ID="7" var="yes"> <atom label="Lamp$7"/> <type ID="5"/> </sig>
<skolem label="$this/bright" ID="m0"> <tuple> <atom label="Lamp$7"/> </tuple> <types> <type ID="5"/> </types> </skolem>
</instance>
<source filename="C:\work\lamp.als" content="open parts&#x000a;sig Lamp { var watts: lone Int } one sig Spot extends Lamp {}&#x000a;var sig Lit in Lamp {} fact { no Lit and hall in String }"/>
<source filename="C:\work\parts.als" content="let hall = &quot;hall&quot;"/>
</alloy>
