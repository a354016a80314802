/** Menus of model-written examples, for leave-one-out checks of the matcher. Some options are close on purpose. */
const split = (menu: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(menu).map(([name, lines]) => [
      name,
      lines.split('|').map((line) => line.trim().replace(/\s+/g, ' ')),
    ]),
  );

export const MENUS = {
  airline: split({
    book_flight: `i need a ticket to denver on friday | find me a round trip from boston to miami | book a flight for two adults
      | can you get me on a plane to chicago next week | i want to fly to rome in june | reserve a seat on the morning service to austin
      | look for cheap one way fares to seattle | i'd like to buy a plane ticket | get me from dallas to new york by air on the 4th
      | what flights are there to lisbon on monday | help me book a trip to tokyo | i have to fly out tomorrow and back on sunday
      | please book me a flight home | two return tickets to dublin please`,
    flight_status: `is my flight on time | when does flight 212 land | has the plane from denver arrived yet | what time do we board
      | is there a delay on the evening departure | check the status of my flight | which gate does my flight leave from
      | my sister's plane, when is it due in | was flight 88 cancelled | any update on when we take off | how late is my flight running
      | tell me the arrival time for flight 31 | when does boarding start | are departures delayed today`,
    lost_luggage: `my suitcase never came out | you lost my bags | i can't find my luggage | where do i report a missing bag
      | my baggage didn't arrive with me | the carousel is empty and i have no case | who do i talk to about lost suitcases
      | my bag went to the wrong airport | i've been waiting three days for my luggage | help me locate my missing suitcase
      | i think someone took my bag at baggage claim | the airline misplaced my things | has my luggage been found | my checked bag is gone`,
    carry_on: `how big can my carry on be | what's the weight limit for hand luggage | can i bring two bags into the cabin
      | what are the rules on carry ons | am i allowed liquids in my cabin bag | does a backpack count as a personal item
      | how many items may i take on board | tell me the size restrictions for overhead bins | is there a fee for a carry on
      | can i take my guitar on the plane | what is your cabin baggage policy | how heavy can a carry-on bag be
      | what can't i bring on board | carry on limits for international flights`,
    visa: `do i need a visa for brazil | what papers do i need to enter india | can i visit china with just a passport
      | is a travel visa required for vietnam | how do i get a tourist visa | are there entry requirements for canada
      | will they let me into kenya without a visa | which countries need visas | does peru require a permit to visit
      | i'm going to turkey, must i apply for anything first | tell me about visa rules for japan | how long can i stay in mexico without a visa
      | what documents are needed to travel to egypt | should i get a visa before flying to cuba`,
    hotel: `i need a room in paris for three nights | find me somewhere to stay near the airport | book a hotel for the weekend
      | reserve a suite in vegas from the 3rd to the 6th | any good places to sleep in madrid | get me lodging for four people
      | i want a hotel with good reviews downtown | can you book a room for tonight | look for accommodation in oslo
      | is there a motel close to the terminal | i'd like to reserve two rooms | where can i stay in lima next week
      | make a hotel reservation for me | a cheap room near the beach please`,
  }),
  garage: split({
    oil_change: `when is my next oil change due | how often should the oil be replaced | is it time for new oil
      | how many miles between oil changes | i need fresh oil in my truck | book me in for an oil and filter
      | the oil light came on | can you change my oil on saturday | my engine oil looks black | how long can i go before changing the oil
      | do i need synthetic next time | schedule an oil service | what does an oil change cost | i'm overdue for a lube job`,
    tires: `my tire is flat | do i need new tires | how much air should be in my tires | the tread is nearly gone
      | can you rotate my wheels | i ran over a nail and it's losing air | check my tire pressure | when should tires be replaced
      | i want winter tires fitted | the front left looks low | how long do tires last | i had a blowout on the highway
      | what psi do my tires need | price for a set of four tires`,
    battery: `my car won't start | i need a jump start | the battery is dead | how do i use jumper cables | it just clicks when i turn the key
      | i left the lights on all night and now nothing happens | can someone come and boost my battery | do you sell car batteries
      | the engine won't turn over | how do i jump my car | my battery keeps going flat | what do i do about a dead battery
      | test my battery please | there's no power at all in the car`,
    hours: `when do you open | what time do you close today | are you open on sunday | what are your business hours
      | how late are you there | is the shop open on holidays | can i come by at seven in the morning | tell me your opening times
      | are you closed for lunch | until when can i pick up my car | do you work weekends | what days are you open
      | is anybody there after six | what time does the shop open tomorrow`,
    directions: `where are you located | how do i get there from the highway | what's your address | give me directions to the shop
      | which exit do i take | i'm lost, where is the garage | are you near the mall | what street are you on
      | what's the quickest way to you from downtown | how far are you from the station | i need directions | where do i find your workshop
      | can you tell me how to reach you by bus | which side of the road are you on`,
    repair_status: `is my car ready yet | how is the repair going | when can i get my truck back | have you finished with my van
      | any news on my vehicle | i dropped my car off monday, is it done | did the part come in | what's the status of my repair
      | how much longer will the work take | has the mechanic looked at it | checking whether my car is fixed | will it be finished today
      | i want an update on my car | are you done with the brakes`,
  }),
  office: split({
    payday: `when do i get paid | what day is my next paycheck | is this a pay week | how often are we paid | when will my wages come in
      | what date does my salary arrive | how long until payday | when was i last paid | tell me when the next check is due
      | do we get paid on friday | which day does payroll run | when should i expect my money | i want to know my next pay date | has payday moved for the holiday`,
    time_off: `i want to take next week off | request vacation for june 3rd to the 9th | how do i ask for leave | put in for pto on friday
      | i need a few days off in may | can i book holiday over christmas | submit a vacation request | i'd like to schedule some time off
      | let my manager know i need monday off | where's the form for requesting leave | set up two weeks of pto for me
      | i need to be away from the 1st to the 5th | book me a personal day | help me apply for vacation time`,
    leave_balance: `how many vacation days do i have left | what's my pto balance | how much leave have i got | do i have any days off remaining
      | tell me how much time off i've saved up | how many sick days are left | have i used all my holiday | check my remaining vacation
      | how much paid time off have i accrued | what is left of my annual leave | count my unused days | am i out of pto
      | i want to know my vacation total | how many hours of leave can i still take`,
    insurance: `what does my health plan cover | i want to change my insurance | add my baby to my medical benefits | do we have dental
      | who is our insurance provider | how do i switch health plans | what's my deductible | tell me about my benefits
      | i lost my insurance card | is vision included in my coverage | when is open enrollment | which health insurance do i have
      | can i get a cheaper policy | does my plan pay for therapy`,
    tax_form: `where is my w2 | i need my tax form | how do i get last year's w-2 | when are tax documents sent out | can you resend my w2
      | i have to file my taxes and need the paperwork | my wage statement never came | can i download the w2 online | who hands out tax forms
      | there's a mistake on my w2 | send me a copy of my tax statement | i never received my year end form | how can i find my w2 form | get me my tax papers`,
    password: `i'm locked out of my account | reset my password | i can't log in | forgot my password again | my login stopped working
      | how do i change my password | the portal won't accept my credentials | unlock my account please | i need a new password
      | it says my password expired | help me sign in | i don't remember my username | too many failed attempts, now what | i can't get into my email`,
  }),
};

export const OFF_MENU = split({
  lines: `what is the tallest mountain in africa | how do i bake sourdough | who won the game last night | play some jazz | i need a plumber
    | tell me a joke | how many people live in ohio | what time is it in tokyo | is it going to rain | when was the war of 1812
    | can you recommend a good book | my dog is sick | how do i get a stain out of a shirt | i want to buy a sofa | where is the nearest zoo
    | how much does an elephant weigh | what's the price of gold today | remind me to call my mother | how long do cats live | i can't sleep
    | do i need an umbrella | what are the rules of chess | how often should i water a cactus | order me a pizza | when does the new movie come out
    | help me write a poem | is coffee bad for me | how do i change a light bulb | what day is halloween | find me a yoga class
    | how many ounces in a pound | my phone screen is cracked | what is the status of the election | i lost my wedding ring | open the garage door
    | how big is the moon | can i bring my cousin to the party | what's my horoscope | i want to learn french | which laptop should i get`,
}).lines;
